import re

from django.contrib.auth.models import User
from django.core.management import call_command
from django.urls import URLResolver, get_resolver
from jsonschema import Draft202012Validator
from openapi_spec_validator import validate

from nmr.compounds.forms import BrowseForm
from nmr.openapi.specification import ROOT, specification
from tests.batches.helpers import ETHYL_ACETATE, TOLUENE, work

METHODS = ("get", "post", "put", "patch", "delete")
ANY_ID = "00000000-0000-4000-8000-000000000000"


def routes(patterns, prefix="/"):
    for each in patterns:
        route = prefix + str(each.pattern)
        yield from routes(each.url_patterns, route) if isinstance(each, URLResolver) else [route]


def test_the_document_is_valid_openapi(client, db):
    validate(client.get(f"{ROOT}/openapi.json").json())


def test_every_route_is_described_with_the_methods_that_it_takes(client, db):
    served = {re.sub(r"<.*?>", "{}", each) for each in routes(get_resolver().url_patterns) if each.startswith("/api/")}
    paths = specification()["paths"]
    assert served == {re.sub(r"{.*?}", "{}", path) for path in paths}
    for path, described in paths.items():
        address = re.sub(r"{.*?}", ANY_ID, path)
        assert {method for method in METHODS if client.generic(method, address).status_code != 405} == set(described)
    parameters = paths[f"{ROOT}/compounds"]["get"]["parameters"]
    assert {each["name"] for each in parameters} == set(BrowseForm.base_fields)


class Checker:
    """Makes calls, and holds each answer against the document. A field that it does not name is a fault too."""

    def __init__(self, client):
        self.client, self.succeeded = client, set()
        schemas = specification()["components"]["schemas"]
        self.components = {"schemas": {name: each | {"additionalProperties": False} for name, each in schemas.items()}}

    def __call__(self, status, call, body=None, query="", headers=None, **in_path):
        method, path = call.lower().split()
        operation = specification()["paths"][ROOT + path][method]
        sending = {"data": body, "content_type": "application/json"} if body is not None else {}
        response = getattr(self.client, method)(ROOT + path.format(**in_path) + query, headers=headers, **sending)
        assert response.status_code == status, response.content
        content = operation["responses"][str(status)].get("content", {})
        if status < 300:
            self.succeeded.add(operation["operationId"])
            if body is not None:
                self.validate(body, operation["requestBody"]["content"]["application/json"])
        if status == 204:
            return None
        described = content[response["Content-Type"].partition(";")[0]]
        return self.validate(response.json(), described) if described else None

    def validate(self, value, described):
        Draft202012Validator(described["schema"] | {"components": self.components}).validate(value)
        return value


def test_real_replies_of_every_call_fit_the_document(client, starter, capsys):
    call = Checker(client)
    hsqc = {"kind": "HSQC", "shifts": [[1.26, 14.2], [2.05, 21.0], [4.12, 60.5]]}
    queries = [
        {"id": 7, "text": f"{ETHYL_ACETATE} 76.8 77.16 77.5 30.9 207.0", "filters": {"max_mass": 200}},
        {"text": f"{ETHYL_ACETATE} {TOLUENE} 99.9", "mode": "mixture", "libraries": ["starter"]},
        {"spectra": [hsqc], "limit": 3},
        {"text": TOLUENE, "libraries": ["absent"]},
    ]
    made = [call(202, "POST /searches", query) for query in [*queries, queries[0]]]
    call(200, "POST /searches/{id}/cancel", id=made[-1]["id"], headers={"X-Delete-Token": made[-1]["delete_token"]})
    batch, cancelled = (call(202, "POST /batches", queries) for _ in range(2))
    call(200, "POST /batches/{id}/cancel", id=cancelled["id"], headers={"X-Delete-Token": cancelled["delete_token"]})
    work()
    replies = [call(200, "GET /searches/{id}", id=each["id"]) for each in made]
    assert [reply["status"] for reply in replies] == ["done", "done", "done", "failed", "failed"]
    assert len(call(200, "GET /batches/{id}", id=batch["id"])["samples"]) == 4
    for kind, one in (("searches", made[0]), ("batches", batch)):
        for extension in ("json", "csv", "xlsx", "sdf"):
            call(200, f"GET /{kind}/{{id}}/export.{{format}}", id=one["id"], format=extension)
        call(404, f"GET /{kind}/{{id}}/export.{{format}}", id=one["id"], format="pdf")
        call(403, f"DELETE /{kind}/{{id}}", id=one["id"])
        call(204, f"DELETE /{kind}/{{id}}", id=one["id"], headers={"X-Delete-Token": one["delete_token"]})
        call(404, f"GET /{kind}/{{id}}", id=one["id"])
    call(400, "POST /searches", {"spectra": 1})

    call(200, "GET /compounds", query="?limit=2")
    found = call(200, "GET /compounds", query="?q=CCOC(C)=O&by=similarity")["compounds"][0]
    call(200, "GET /compounds/record", query=f"?library=starter&id={found['id']}")

    call(401, "POST /queues/{name}/receive", name="lab")
    call_command("createtoken", User.objects.create_user("robot").username)
    queue = {"name": "lab", "headers": {"Authorization": f"Bearer {capsys.readouterr().out.split()[-1]}"}}
    call(202, "POST /queues/{name}/searches", queries[0], **queue)
    work()
    receipt = call(200, "POST /queues/{name}/receive", **queue)["receipt"]
    call(204, "DELETE /queues/{name}/receipts/{receipt}", receipt=receipt, **queue)
    call(200, "GET /openapi.json")

    paths = specification()["paths"].values()
    assert call.succeeded == {operation["operationId"] for path in paths for operation in path.values()}
