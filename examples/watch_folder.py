"""Send each sample that appears in a folder to a named queue of nmrsite. Needs Python 3.9 or later and nothing else.

A sample is a file or a folder. It is sent once it has stopped changing, and again only if its content changes.
The API token is read from the environment variable NMRSITE_TOKEN.
"""

import argparse
import hashlib
import io
import json
import os
import secrets
import sys
import time
import zipfile
from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import Request, urlopen

UNFINISHED = (".tmp", ".part", ".partial", ".crdownload", ".filepart")
MAX_BYTES = 249_000_000  # the site takes 250 MB, with the form around the file


def files_of(sample: Path) -> list[Path]:
    found = sample.rglob("*") if sample.is_dir() else [sample]
    return sorted(path for path in found if path.is_file())


def fingerprint(sample: Path) -> str:
    """Changes whenever the sample is written to. Empty while the sample is plainly unfinished."""
    files = [(str(path.relative_to(sample.parent)), path.stat()) for path in files_of(sample)]
    if not any(stat.st_size for _, stat in files) or any(name.lower().endswith(UNFINISHED) for name, _ in files):
        return ""
    return hashlib.sha256(ascii([(name, stat.st_size, stat.st_mtime_ns) for name, stat in files]).encode()).hexdigest()


def pack(sample: Path) -> tuple[str, bytes]:
    files = [path for path in files_of(sample) if not path.name.startswith(".")]
    if sum(path.stat().st_size for path in files) > MAX_BYTES:
        raise ValueError("it is too large")
    if not sample.is_dir():
        return sample.name, sample.read_bytes()
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path in files:  # with no dates, so that the same files make the same zip
            archive.writestr(zipfile.ZipInfo(path.relative_to(sample.parent).as_posix()), path.read_bytes())
    return f"{sample.name}.zip", buffer.getvalue()


def send(url: str, label: str, name: str, content: bytes) -> str:
    boundary = secrets.token_hex(16)
    field = f"--{boundary}\r\nContent-Disposition: form-data; name="
    head = f"{field}id\r\n\r\n{label[:200]}\r\n{field}files; filename*=UTF-8''{quote(name)}\r\n\r\n"
    request = Request(url, head.encode() + content + f"\r\n--{boundary}--\r\n".encode())
    request.add_header("Content-Type", f"multipart/form-data; boundary={boundary}")
    # If the answer is lost, or this script is killed before it notes it, the site knows the repeat by this key.
    request.add_header("Idempotency-Key", hashlib.sha256(name.encode() + b"\0" + content).hexdigest())
    request.add_unredirected_header("Authorization", f"Bearer {os.environ['NMRSITE_TOKEN'].strip()}")
    try:
        with urlopen(request, timeout=300) as response:
            return str(json.load(response)["url"])
    except json.JSONDecodeError as error:  # a proxy's page, say
        raise OSError("the answer did not come from nmrsite") from error
    except HTTPError as error:
        if error.code in (408, 429) or error.code >= 500:
            raise
        refusal = f"the site answered {error.code}: {error.read(500).decode(errors='replace')}"
        if error.code in (400, 413):
            raise ValueError(refusal) from error
        sys.exit(f"Stopped: {refusal}")  # a wrong token or address, which no sample would get past


def watch(folder: Path, url: str, settle: float, journal: Path) -> None:
    journal.touch()
    done = set(journal.read_text().split())
    first_seen: dict[str, float] = {}
    while True:
        earlier, first_seen = first_seen, {}
        for sample in sorted(folder.glob("[!.~]*")):
            state = ""
            try:
                if not (state := fingerprint(sample)) or state in done or sample == journal:
                    continue
                first_seen[state] = earlier.get(state, time.monotonic())
                if time.monotonic() - first_seen[state] < settle:
                    continue
                name, content = pack(sample)
                if fingerprint(sample) == state:  # not written to while it was being read
                    print(f"Sent {sample.name!a}: {send(url, sample.name, name, content)}", flush=True)
                    done.add(state)
                    with journal.open("a") as file:
                        file.write(f"\n{state}")
            except (OSError, HTTPException) as error:
                print(f"Will try {sample.name!a} again: {error}", file=sys.stderr)
                first_seen.pop(state, None)  # it waits another settling time
            except ValueError as error:
                print(f"Skipped {sample.name!a} until it changes or the next start: {error}", file=sys.stderr)
                done.add(state)
        time.sleep(min(settle / 4, 5))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("queue", help="such as http://127.0.0.1:8000/api/v1/queues/nmr400")
    parser.add_argument("--settle", type=float, default=60, help="seconds that a sample must stay unchanged (60)")
    parser.add_argument("--journal", type=Path, help="where to note what was sent (FOLDER/.nmrsite-sent)")
    given = parser.parse_args()
    token, address = os.environ.get("NMRSITE_TOKEN", "").strip(), given.queue.rstrip("/")
    if not (given.folder.is_dir() and given.settle > 0 and token and address.startswith(("http://", "https://"))):
        parser.error("give a folder that exists, a queue's address and a positive --settle, and set NMRSITE_TOKEN")
    journal = given.journal or given.folder / ".nmrsite-sent"
    watch(given.folder.resolve(), f"{address}/searches", given.settle, journal.resolve())
