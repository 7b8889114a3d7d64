"""The OpenAPI 3.1 document."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

from nmr.compounds.forms import MAX_PAGE_SIZE, PAGE_SIZE, WAYS
from nmr.exports import FORMATS
from nmr.openapi.schemas import Schema, ref, schemas
from nmr.queue_api import DEFAULT_TIMEOUT_SECONDS, MAX_TIMEOUT_SECONDS
from nmr.waiting import MAX_WAIT_SECONDS, PROCESS_WAIT_SECONDS
from search_engine import __version__
from search_engine.limits import MAX_FILES, MAX_SAMPLES, MAX_UPLOAD_BYTES

ROOT = "/api/v1"
TEXT, UUID = {"type": "string"}, {"type": "string", "format": "uuid"}
GROUPS = {
    "Searches": "Submit a search, then fetch its reply. Whoever has its ID can read it.",
    "Batches": f"Up to {MAX_SAMPLES:,} samples in one upload. They run after single searches.",
    "Queues": "Send searches from one program and collect the replies in another. These calls need a token.",
    "Compounds": "The reference compounds of the libraries that you may see.",
    "Description": "This description, for tools that generate clients.",
}
ERRORS = {
    400: "The input cannot be used.",
    401: "The token is not valid, or one is needed.",
    403: "Only its maker may do this.",
    404: "There is no such thing, or it is hidden from you.",
    409: "It has already finished.",
    411: "The request has no `Content-Length`.",
    413: f"The request is over {MAX_UPLOAD_BYTES / 1e6:g} MB or has more than {MAX_FILES:,} files.",
    429: "A limit on requests, queue or space is reached. Nothing was stored. Try again after `Retry-After` seconds.",
    503: "The database is away, the disk is full or a library is being indexed. Try again after `Retry-After` seconds.",
}
PATH_PARAMETERS: dict[str, tuple[Schema, str]] = {
    "id": (UUID, "As given on submitting."),
    "format": ({"enum": list(FORMATS)}, "The kind of file."),
    "name": (TEXT, "Your own name for the queue: letters, digits, `-`, `_` and `.`."),
    "receipt": (TEXT, "From the latest receive."),
}
SUBMITTING = (400, 411, 413)


class Call(NamedTuple):
    name: str
    address: str  # the method and the path
    summary: str
    answers: dict[int, Schema]
    errors: Sequence[int] = ()
    parameters: Sequence[Schema] = ()
    body: Schema | None = None  # by content type
    description: str = ""


def _parameter(name: str, description: str, schema: Schema = TEXT, place: str = "query", need: bool = False) -> Schema:
    return {"name": name, "in": place, "required": need, "description": description, "schema": schema}


def _json(description: str, schema: str) -> Schema:
    return {"description": description, "content": {"application/json": {"schema": ref(schema)}}}


def _links(operations: str, **parameters: str) -> Schema:
    """The calls that an answer leads to, and where their parameters are found."""
    return {"links": {name: {"operationId": name, "parameters": parameters} for name in operations.split()}}


def _seconds(name: str, description: str, **bounds: float) -> Schema:
    return _parameter(name, description, {"type": "number", "minimum": 0, **bounds})


def _wait(most: int) -> Schema:
    return _seconds("wait", f"Hold the answer while it is unfinished, for up to this many seconds ({most} at most).")


def _export(description: str, as_json: Schema) -> Schema:
    content: Schema = {kind.content_type.partition(";")[0]: {} for kind in FORMATS.values()}
    return {"description": description, "content": content | {"application/json": {"schema": as_json}}}


QUERY = {"application/json": {"schema": ref("Query")}, "multipart/form-data": {"schema": ref("Upload")}}
DELETE_TOKEN = _parameter("X-Delete-Token", "Its `delete_token`, if it was sent with no bearer token.", place="header")
NEW_ID, SAME_QUEUE = "$response.body#/id", "$request.path.name"
GONE = {204: {"description": "It is deleted, with its files and results."}}


def _searches() -> Iterator[Call]:
    reply = {200: _json("The search as it is now.", "Reply")}
    yield Call(
        "submitSearch",
        "POST /searches",
        "Submit a search",
        {202: _json("It is queued.", "Reply") | _links("getSearch cancelSearch exportSearch deleteSearch", id=NEW_ID)},
        SUBMITTING,
        body=QUERY,
        description="All the files make one sample. A worker reads them, so a bad file gives a failed search.",
    )
    yield Call("getSearch", "GET /searches/{id}", "Get the reply", reply, (400, 404), [_wait(MAX_WAIT_SECONDS)])
    yield Call("deleteSearch", "DELETE /searches/{id}", "Delete a search", GONE, (403, 404), [DELETE_TOKEN])
    yield Call("cancelSearch", "POST /searches/{id}/cancel", "Cancel a search", reply, (403, 404, 409), [DELETE_TOKEN])
    export = {200: _export("Every hit, with the libraries, parameters, program and licence notices.", ref("Reply"))}
    yield Call("exportSearch", "GET /searches/{id}/export.{format}", "Export a search that is done", export, [404])


def _batches() -> Iterator[Call]:
    batch = {200: _json("The batch as it is now.", "Batch")}
    queued = _json("It is queued. The samples are listed once a worker has divided the upload.", "Batch")
    yield Call(
        "submitBatch",
        "POST /batches",
        "Submit a batch",
        {202: queued | _links("getBatch cancelBatch exportBatch deleteBatch", id=NEW_ID)},
        SUBMITTING,
        body={
            "multipart/form-data": {"schema": ref("Upload")},
            "application/json": {"schema": {"type": "array", "items": ref("Query")}},
            "application/x-ndjson": {"schema": TEXT},
            "text/csv": {"schema": TEXT},
        },
        description="Send files, a zip of folders, a table with a column `Sample`, or a query on each line. "
        "In a multipart request, `id` names the batch and the other options apply to every sample.",
    )
    yield Call("getBatch", "GET /batches/{id}", "Get the progress", batch, (400, 404), [_wait(PROCESS_WAIT_SECONDS)])
    yield Call("deleteBatch", "DELETE /batches/{id}", "Delete a batch", GONE, (403, 404), [DELETE_TOKEN])
    yield Call("cancelBatch", "POST /batches/{id}/cancel", "Cancel the rest", batch, (403, 404, 409), [DELETE_TOKEN])
    export = {200: _export("Each sample with its best hit.", {"type": "array", "items": ref("Reply")})}
    yield Call("exportBatch", "GET /batches/{id}/export.{format}", "Export a batch", export, [404])


def _queues() -> Iterator[Call]:
    key = _parameter("Idempotency-Key", "Sending the same again with this key gives the first search.", place="header")
    queued = {202: _json("It is queued.", "Reply") | _links("receive", name=SAME_QUEUE)}
    yield Call("put", "POST /queues/{name}/searches", "Submit into a queue", queued, SUBMITTING, [key], QUERY)
    bounds = {"default": DEFAULT_TIMEOUT_SECONDS, "maximum": MAX_TIMEOUT_SECONDS}
    timeout = _seconds("visibility_timeout", "Seconds for which the reply is hidden from other receivers.", **bounds)
    receipt = _links("acknowledge", name=SAME_QUEUE, receipt="$response.body#/receipt")
    received = {200: _json("The oldest finished search.", "Delivery") | receipt, 204: {"description": "None is ready."}}
    yield Call("receive", "POST /queues/{name}/receive", "Receive a reply", received, [400], [timeout])
    taken = {204: {"description": "It is off the queue for good. The search itself stays."}}
    yield Call("acknowledge", "DELETE /queues/{name}/receipts/{receipt}", "Take a reply off", taken, (400, 404))


def _compounds() -> Iterator[Call]:
    ways = [way for way, _ in WAYS]
    size = {"type": "integer", "minimum": 1, "maximum": MAX_PAGE_SIZE, "default": PAGE_SIZE}
    finding = [
        _parameter("q", "A name, formula, InChIKey, SMILES or SMARTS. Without it, all compounds are listed."),
        _parameter("by", "How to read `q`. If empty or absent, as a name, formula or InChIKey.", {"enum": ways}),
        _parameter("library", "Only this library."),
        _parameter("limit", "Compounds on a page.", size),
        _parameter("start", "Where the page starts. Follow `next` instead of setting it.", {"type": "integer"}),
    ]
    page = {200: _json("A page of compounds.", "Compounds")}
    yield Call("findCompounds", "GET /compounds", "Find compounds", page, (400, 503), finding)
    record = [_parameter("library", "Its library.", need=True), _parameter("id", "Its ID there.", need=True)]
    compound = {200: _json("The compound and its spectra.", "Compound")}
    yield Call("getCompound", "GET /compounds/record", "Get a compound", compound, [404], record)


def _description() -> Iterator[Call]:
    document = {"description": "OpenAPI 3.1.", "content": {"application/json": {"schema": {"type": "object"}}}}
    yield Call("getDescription", "GET /openapi.json", "Get this description", {200: document})


def _operation(group: str, call: Call) -> Schema:
    in_path = [
        _parameter(name, PATH_PARAMETERS[name][1], PATH_PARAMETERS[name][0], "path", need=True)
        for name in re.findall(r"{(\w+)}", call.address)
    ]
    answers = call.answers | {status: _json(ERRORS[status], "Error") for status in (*call.errors, 401, 429, 503)}
    operation: Schema = {
        "operationId": call.name,
        "tags": [group],
        "summary": call.summary,
        "description": call.description,
        "parameters": [*in_path, *call.parameters],
        "requestBody": call.body and {"required": True, "content": call.body},
        "responses": {str(status): answers[status] for status in sorted(answers)},
        "security": [{"token": []}] if group == "Queues" else None,
    }
    return {name: value for name, value in operation.items() if value}


def _upload(query: Schema) -> Schema:
    files = {
        "files": {"type": "array", "items": {"type": "string", "contentMediaType": "application/octet-stream"}},
        "paths": TEXT | {"description": "A JSON list of each file's relative path, for files from folders."},
    }
    options = {name: schema for name, schema in query["properties"].items() if name != "spectra"}
    description = "Files, with the options of a query as other fields. `filters` is one field that holds JSON."
    return {"title": "Upload", "description": description, "type": "object", "properties": files | options}


@cache
def specification() -> dict[str, Any]:
    paths: dict[str, Schema] = {}
    for group, calls in zip(GROUPS, (_searches, _batches, _queues, _compounds, _description), strict=True):
        for call in calls():
            method, path = call.address.split()
            paths.setdefault(ROOT + path, {})[method.lower()] = _operation(group, call)
    found = schemas()
    return {
        "openapi": "3.1.0",
        "info": {"title": "nmrsite", "version": __version__, "summary": "Identify a compound from its NMR data."},
        "tags": [{"name": name, "description": description} for name, description in GROUPS.items()],
        "security": [{}, {"token": []}],
        "paths": paths,
        "components": {
            "schemas": found | {"Upload": _upload(found["Query"])},
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }
