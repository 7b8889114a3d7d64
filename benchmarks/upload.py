"""Times a synthetic 64k-point 13C FID from upload to results, through a real server with one warm worker.

Run as: python -m benchmarks.upload HOME, where HOME is an NMRSITE_HOME with its libraries loaded.
"""

import json
import sys
import time
from argparse import ArgumentParser
from pathlib import Path
from statistics import median
from urllib.request import Request, urlopen

from tests.sites import ETHYL_ACETATE, Site, running
from tests.synthetic_uploads import bruker_folder, zipped

TARGET_SECONDS = 1.0
BOUNDARY = "nmrsite-benchmark"


def timed_upload(site: Site, archive: bytes) -> float:
    head = f'--{BOUNDARY}\r\nContent-Disposition: form-data; name="files"; filename="fid.zip"\r\n\r\n'
    body = head.encode() + archive + f"\r\n--{BOUNDARY}--\r\n".encode()
    request = Request(
        f"{site.url}/api/v1/searches", body, {"Content-Type": f"multipart/form-data; boundary={BOUNDARY}"}
    )
    start = time.perf_counter()
    with urlopen(request) as response:
        reply = site.reply(json.load(response))
    seconds = time.perf_counter() - start
    if reply["status"] != "done" or reply["results"][0]["formula"] != "C4H8O2":
        sys.exit(f"The search did not find ethyl acetate. {reply.get('error', '')}")
    return seconds


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("home", type=Path)
    parser.add_argument("--runs", type=int, default=10)
    options = parser.parse_args()
    archive = zipped(bruker_folder(points=65_536))
    with running(options.home) as site:
        site.best_name(ETHYL_ACETATE)  # waits for the worker to start
        times = [timed_upload(site, archive) for _ in range(options.runs)]
    print(f"first {times[0]:.2f} s, median {median(times):.2f} s, slowest {max(times):.2f} s")
    if median(times) >= TARGET_SECONDS:
        sys.exit(f"The median misses the target of {TARGET_SECONDS:g} s.")


if __name__ == "__main__":
    main()
