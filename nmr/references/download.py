"""Fetching nmrshiftdb2's official file."""

import os
from collections.abc import Callable
from http.client import HTTPException
from typing import IO
from urllib.request import urlopen

from tqdm import tqdm

from search_engine.errors import InputError
from search_engine.references import nmrshiftdb2
from search_engine.references.entries import SD_RECORD_END

TIMEOUT_SECONDS = 60
CHUNK_BYTES = 65_536

Watch = Callable[[str, int, int | None], None]  # told the stage, the bytes done, and their total if it is known


def download_nmrshiftdb2(file: IO[bytes], progress: bool, watch: Watch) -> None:
    url = nmrshiftdb2.URL
    try:
        with urlopen(url, timeout=TIMEOUT_SECONDS) as response:
            size = response.length
            with tqdm.wrapattr(file, "write", total=size, desc="Downloading", disable=not progress) as counted:
                while chunk := response.read(CHUNK_BYTES):
                    counted.write(chunk)
                    watch("Downloading", file.tell(), size)
        _check_whole(file, size)
    except (OSError, HTTPException) as error:
        raise InputError(
            f"The download failed: {error}. Try again, or save {url} with a browser "
            f"and load that file with “--library {nmrshiftdb2.NAME}”."
        ) from error
    file.seek(0)


def _check_whole(file: IO[bytes], size: int | None) -> None:
    """A cut connection looks like the end of the file to urllib."""
    received = file.tell()
    if size is not None and received < size:
        raise ConnectionError(f"the connection was cut after {received:,} of {size:,} bytes")
    file.seek(-min(received, 100), os.SEEK_END)
    if not file.read().rstrip().endswith(SD_RECORD_END.encode()):
        raise ConnectionError("the connection was cut, or the server did not send an SD file")
