"""Named arrays in one file that processes share through a memory map.

The file is an 8-byte header length, a JSON header, each array at a multiple of 64 bytes, and a CRC-32 of all that.
"""

import json
import math
import mmap
import os
import tempfile
import time
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

Arrays = dict[str, NDArray[Any]]
ALIGNMENT = 64
DRAFT_PREFIX = "writing-"  # of the folder in which a file is written before it is moved into place
ALWAYS_CHECKED_BYTES = 50_000_000  # a larger file is read through only if its time shows that something wrote to it
CHUNK_BYTES = 2**21


class DamagedIndexError(Exception):
    """The file is not a whole index. It can be built again from the references."""


def write_arrays(path: Path, arrays: Arrays, note: dict[str, Any]) -> None:
    layout, size = {}, 0
    for name, array in arrays.items():
        layout[name] = (array.dtype.str, array.shape, size)
        size += _aligned(array.nbytes)
    sealed = (int(time.time()) - 4) // 2 * 2  # a time that no later write can leave, and any file system can hold
    header = json.dumps({"layout": layout, "size": size + 4, "sealed": sealed, "note": note}).encode()
    header = header.ljust(_aligned(len(header) + 8) - 8)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=DRAFT_PREFIX) as folder:
        draft = Path(folder) / path.name
        with draft.open("wb") as file:
            checksum = 0
            for piece in _pieces(header, arrays):
                file.write(piece)
                checksum = zlib.crc32(piece, checksum)
            file.write(checksum.to_bytes(4, "little"))
            file.flush()
            os.fsync(file.fileno())
        os.utime(draft, (sealed, sealed))
        draft.replace(path)


def _pieces(header: bytes, arrays: Arrays) -> Iterator[bytes | memoryview]:
    yield len(header).to_bytes(8, "little") + header
    for array in arrays.values():
        yield np.ascontiguousarray(array).reshape(-1).view(np.uint8).data
        yield bytes(_aligned(array.nbytes) - array.nbytes)


def map_arrays(path: Path) -> tuple[Arrays, dict[str, Any]]:
    try:
        with path.open("rb") as file:
            memory = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
            modified = os.fstat(file.fileno()).st_mtime
            start = 8 + int.from_bytes(memory[:8], "little")
            if start > len(memory):
                raise ValueError("it has no header")
            header = json.loads(memory[8:start])
            if len(memory) != start + header["size"]:
                raise ValueError("its length is wrong")
            if len(memory) <= ALWAYS_CHECKED_BYTES or modified != header["sealed"]:
                verify(file)
        if modified != header["sealed"]:  # a sound copy, which the next process need not read through
            with suppress(OSError):
                os.utime(path, (header["sealed"], header["sealed"]))
        arrays = {
            name: np.frombuffer(memory, dtype, math.prod(shape), start + offset).reshape(shape)
            for name, (dtype, shape, offset) in header["layout"].items()
        }
        return arrays, header["note"]
    except (ValueError, KeyError, TypeError) as error:
        raise DamagedIndexError(f"The index file {path.name} is damaged: {error}.") from error


def verify(file: BinaryIO) -> None:
    """Read a newly opened file through. In a memory map, a bad sector would end the process instead of raising."""
    checksum, damaged = 0, f"The index file {Path(file.name).name} is damaged"
    try:
        while chunk := file.read(CHUNK_BYTES):
            checksum = zlib.crc32(chunk, checksum)
    except OSError as error:
        raise DamagedIndexError(f"{damaged}: {error.strerror}.") from error
    if checksum != zlib.crc32(bytes(4)):  # the same for all bytes that end in their own CRC-32
        raise DamagedIndexError(f"{damaged}: its checksum is wrong.")


def _aligned(size: int) -> int:
    return -(-size // ALIGNMENT) * ALIGNMENT
