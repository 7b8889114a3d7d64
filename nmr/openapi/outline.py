"""The OpenAPI document, arranged for its page."""

import json
import re
from functools import cache
from typing import Any

from django.utils.html import escape, format_html, format_html_join
from django.utils.safestring import SafeString, mark_safe

from nmr.openapi.schemas import Schema
from nmr.openapi.specification import specification


@cache
def outline() -> dict[str, Any]:
    document = specification()
    calls = [_call(method, path, each) for path, item in document["paths"].items() for method, each in item.items()]
    return {
        "groups": [tag | {"calls": [c for c in calls if c["tags"] == [tag["name"]]]} for tag in document["tags"]],
        "schemas": [_object(name, schema) for name, schema in sorted(document["components"]["schemas"].items())],
    }


def _call(method: str, path: str, operation: Schema) -> dict[str, Any]:
    parameters = [
        (f"{each['name']} ({each['in']})", each["required"], _type(each["schema"]), _prose(each))
        for each in operation.get("parameters", ())
    ]
    answers = [
        (status, _prose(each), _type(each["content"]["application/json"]["schema"]) if "content" in each else "")
        for status, each in operation["responses"].items()
    ]
    bodies = [
        (kind, _type(each["schema"])) for kind, each in operation.get("requestBody", {}).get("content", {}).items()
    ]
    shown = {"method": method.upper(), "path": path, "description": _prose(operation)}
    return operation | shown | {"parameters": parameters, "bodies": bodies, "answers": answers}


def _object(name: str, schema: Schema) -> dict[str, Any]:
    required = schema.get("required", ())
    fields = [(field, field in required, _type(each), _prose(each)) for field, each in schema["properties"].items()]
    return {"name": name, "description": _prose(schema), "fields": fields}


def _type(schema: Schema) -> SafeString:
    if "$ref" in schema:
        return format_html('<a href="#{0}">{0}</a>', schema["$ref"].rpartition("/")[2])
    if "anyOf" in schema:
        return format_html_join(" or ", "{}", ([_type(each)] for each in schema["anyOf"]))
    if "enum" in schema:
        return format_html_join(" or ", "<code>{}</code>", ([each] for each in schema["enum"] if each != ""))
    if "prefixItems" in schema:
        return format_html("[{}]", format_html_join(", ", "{}", ([_type(each)] for each in schema["prefixItems"])))
    if "items" in schema:
        return format_html("list of ({})" if "anyOf" in schema["items"] else "list of {}", _type(schema["items"]))
    return escape("file" if "contentMediaType" in schema else schema.get("format") or schema["type"])


def _prose(schema: Schema) -> SafeString:
    text = next(filter(None, (each.get("description") for each in [schema, *schema.get("anyOf", ())])), "")
    if schema.get("default") and "$ref" not in schema:
        text += f" Default: `{json.dumps(schema['default'])}`."
    return mark_safe(re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text)))
