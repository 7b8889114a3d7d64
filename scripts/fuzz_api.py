"""Run schemathesis against the OpenAPI description, on a server of its own with an empty home.

python -m scripts.fuzz_api PATH_OF_SCHEMATHESIS [ITS OPTIONS]
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any
from urllib.request import Request, urlopen

from tests.sites import ETHYL_ACETATE, nmrsite, running

CONFIGURATION = """
# A schema cannot say which shifts or structures make sense, so valid-looking input may rightly be refused.
checks.positive_data_acceptance.enabled = false

# A batch is stored unread. A worker finds its faults, and the batch then fails.
[[operations]]
include-operation-id = "submitBatch"
checks.negative_data_rejection.enabled = false
"""
# With no lease, no worker takes these, so they are still there to be cancelled.
HOLD = "Search.objects.filter(id={0!r}).update(status='running', started=None, lease_expires=None, finished=None)"
COUNT_FAULTS = "from nmr.searching import FAULT; print(Search.objects.filter(error=FAULT).count())"


def real_parameters(home: str, url: str, token: str) -> dict[str, dict[str, str]]:
    """By operation. Made-up IDs meet only 404, and made-up queries seldom give results."""

    def call(path: str, body: object = None) -> Any:
        data = None if body is None else json.dumps(body).encode()
        with urlopen(Request(f"{url}/api/v1/{path}", data, {"Authorization": f"Bearer {token}"})) as response:
            return json.load(response)

    def finished(path: str, body: object) -> Any:
        return call(f"{path.rpartition('/')[2]}/{call(path, body)['id']}?wait=20")

    query = {"text": ETHYL_ACETATE}
    search, pending_search, spare_search = (finished("queues/lab/searches", query) for _ in range(3))
    batch, pending_batch, spare_batch = (finished("batches", [query, {"text": "no shifts"}]) for _ in range(3))
    nmrsite(home, "shell", "-c", "\n".join(HOLD.format(s["id"]) for s in (pending_search, pending_batch["samples"][0])))
    receipt = call("queues/lab/receive?visibility_timeout=40000", {})["receipt"]
    compound = call("compounds")["compounds"][0]
    things = {"Search": (search, pending_search, spare_search), "Batch": (batch, pending_batch, spare_batch)}
    by_id = {
        f"{verb}{kind}": {"path.id": thing["id"]}
        for kind, (done, pending, spare) in things.items()
        for verb, thing in {"get": done, "export": done, "cancel": pending, "delete": spare}.items()
    }
    return by_id | {
        "submitSearch": {"body.text": ETHYL_ACETATE},
        "put": {"path.name": "lab", "body.text": ETHYL_ACETATE},
        "receive": {"path.name": "lab"},
        "acknowledge": {"path.name": "lab", "path.receipt": receipt},
        "getCompound": {"query.library": compound["library"], "query.id": compound["id"]},
    }


def _as_toml(operation: str, parameters: dict[str, str]) -> str:
    values = "".join(f'parameters."{name}" = {json.dumps(value)}\n' for name, value in parameters.items())
    return f'\n[[operations]]\ninclude-operation-id = "{operation}"\n{values}'


def main(schemathesis: str, *options: str) -> int:
    os.environ["NMRSITE_STARTER"] = "solvents"
    with tempfile.TemporaryDirectory() as home, running(home) as site:
        nmrsite(home, "shell", "-c", "User.objects.create(username='fuzz')")
        token = nmrsite(home, "createtoken", "fuzz").stdout.strip()
        command = [schemathesis, "run", f"{site.url}/api/v1/openapi.json", "-H", f"Authorization: Bearer {token}"]
        command += ["--max-redirects", "0", "--seed", "1", *options]
        real = "".join(_as_toml(*each) for each in real_parameters(home, site.url, token).items())
        statuses = []
        # First with real IDs. Then with made-up ones, and with those that the description's links lead to.
        for parameters, phases in ((real, "coverage,fuzzing"), ("", "coverage,fuzzing,stateful")):
            Path(home, "schemathesis.toml").write_text(CONFIGURATION + parameters)
            statuses.append(subprocess.run([*command, "--phases", phases], cwd=home).returncode)
        faults = int(nmrsite(home, "shell", "--verbosity=0", "-c", COUNT_FAULTS).stdout)
        print(f"Searches that met a fault in a worker: {faults}")
        return max(*statuses, bool(faults))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
