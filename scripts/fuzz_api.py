"""Run schemathesis against the OpenAPI description, on a server of its own with an empty home.

python -m scripts.fuzz_api PATH_OF_SCHEMATHESIS [ITS OPTIONS]
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.sites import nmrsite, running

CONFIGURATION = """
# A schema cannot say which shifts or structures make sense, so valid-looking input may rightly be refused.
checks.positive_data_acceptance.enabled = false

# A batch is stored unread. A worker finds its faults, and the batch then fails.
[[operations]]
include-operation-id = "submitBatch"
checks.negative_data_rejection.enabled = false
"""


def main(schemathesis: str, *options: str) -> int:
    os.environ["NMRSITE_STARTER"] = "solvents"
    with tempfile.TemporaryDirectory() as home, running(home) as site:
        nmrsite(home, "shell", "-c", "User.objects.create(username='fuzz')")
        token = nmrsite(home, "createtoken", "fuzz").stdout.strip()
        Path(home, "schemathesis.toml").write_text(CONFIGURATION)
        command = [schemathesis, "run", f"{site.url}/api/v1/openapi.json", "-H", f"Authorization: Bearer {token}"]
        command += ["--max-redirects", "0", "--seed", "1"]
        return subprocess.run([*command, *options], cwd=home).returncode


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
