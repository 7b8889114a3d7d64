from django.core.files.uploadedfile import SimpleUploadedFile

from nmr.searching import run_search
from nmr.statements import next_in_line

ETHYL_ACETATE = "14.2 21.0 60.5 171.4"
TOLUENE = "21.5 125.3 128.3 129.1 137.9"
UNKNOWN = "11.1 44.4 83.3 95.5 104.4 111.1 149.9 188.8"
TABLE = f"sample,13C\nester,{ETHYL_ACETATE}\narene,{TOLUENE}\nunknown,{UNKNOWN}\nblank,\n"


def work(most=10_000):
    """What a worker does, in this process."""
    for _ in range(most):
        if not (waiting := next_in_line(1)):
            return
        run_search(waiting[0])


def send(client, content=TABLE, name="samples.csv", **fields):
    file = SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content)
    response = client.post("/api/v1/batches", {"files": file, **fields})
    assert response.status_code == 202, response.content
    batch = response.json()
    return f"/api/v1/batches/{batch['id']}", {"X-Delete-Token": batch.get("delete_token", "")}


def search(client, **query):
    search_id = client.post("/api/v1/searches", query, "application/json").json()["id"]
    work()
    return search_id
