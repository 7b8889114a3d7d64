"""Named arrays in one file that processes share through a memory map.

The file is an 8-byte header length, a JSON header, then each array at a multiple of 64 bytes.
"""

import json
import math
import mmap
import os
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Arrays = dict[str, NDArray[Any]]
ALIGNMENT = 64
DRAFT_PREFIX = "writing-"  # of the folder in which a file is written before it is moved into place


class DamagedIndexError(Exception):
    """The file is not a whole index. It can be built again from the references."""


def write_arrays(path: Path, arrays: Arrays, note: dict[str, Any]) -> None:
    layout, size = {}, 0
    for name, array in arrays.items():
        layout[name] = (array.dtype.str, array.shape, size)
        size += _aligned(array.nbytes)
    header = json.dumps({"layout": layout, "size": size, "note": note}).encode()
    header = header.ljust(_aligned(len(header) + 8) - 8)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=DRAFT_PREFIX) as folder:
        draft = Path(folder) / path.name
        with draft.open("wb") as file:
            file.write(len(header).to_bytes(8, "little") + header)
            for array in arrays.values():
                file.write(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
                file.write(bytes(_aligned(array.nbytes) - array.nbytes))
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)


def map_arrays(path: Path) -> tuple[Arrays, dict[str, Any]]:
    try:
        with path.open("rb") as file:
            memory = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        start = 8 + int.from_bytes(memory[:8], "little")
        if start > len(memory):
            raise ValueError("it has no header")
        header = json.loads(memory[8:start])
        if len(memory) != start + header["size"]:
            raise ValueError("its length is wrong")
        arrays = {
            name: np.frombuffer(memory, dtype, math.prod(shape), start + offset).reshape(shape)
            for name, (dtype, shape, offset) in header["layout"].items()
        }
        return arrays, header["note"]
    except (ValueError, KeyError, TypeError) as error:
        raise DamagedIndexError(f"The index file {path.name} is damaged: {error}.") from error


def _aligned(size: int) -> int:
    return -(-size // ALIGNMENT) * ALIGNMENT
