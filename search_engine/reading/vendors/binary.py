"""Numbers from spectrometer files, whose declared sizes and parameters are checked before use."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from search_engine.errors import InputError

MAX_VALUES = 2**25
_LARGEST = 1e30


def numbers(content: bytes, dtype: str, count: int, name: str, offset: int = 0) -> NDArray[Any]:
    """A view of `count` values. `name` is the file's, for messages."""
    if count > MAX_VALUES:
        raise InputError(f"The {name} file declares {count:,} values; the limit is {MAX_VALUES:,}.")
    if count < 1 or offset < 0:
        raise InputError(f"The {name} file holds no data. Copy the experiment from the spectrometer again.")
    if offset + count * np.dtype(dtype).itemsize > len(content):
        raise InputError(f"The {name} file is cut short. Copy the experiment from the spectrometer again.")
    return np.frombuffer(content, dtype, count, offset)


def finite(values: NDArray[Any], name: str) -> NDArray[np.float64]:
    with np.errstate(invalid="ignore"):
        floats = values.astype(np.float64)
    if not (np.abs(floats) < _LARGEST).all():
        raise InputError(f"The {name} file is damaged. Copy the experiment from the spectrometer again.")
    return floats


def complex_points(values: NDArray[Any], name: str) -> NDArray[np.complex128]:
    """Real and imaginary parts alternate along the last axis."""
    return np.ascontiguousarray(finite(values[..., : values.shape[-1] // 2 * 2], name)).view(np.complex128)


def untiled(values: NDArray[Any], shape: tuple[int, int], tile: tuple[int, int], name: str) -> NDArray[Any]:
    """A matrix that was stored as tiles, row by row."""
    if min(tile) < 1 or shape[0] % tile[0] or shape[1] % tile[1]:
        raise InputError(f"The {name} file does not fit its parameters. Process the spectrum again and save it.")
    return values.reshape(shape[0] // tile[0], shape[1] // tile[1], *tile).swapaxes(1, 2).reshape(shape)


class Parameters:
    """The named values of a parameter file."""

    def __init__(self, name: str, values: dict[str, str]) -> None:
        self.name = name
        self._values = values

    def text(self, key: str) -> str:
        return self._values.get(key, "").strip().strip('<>"')[:200]

    def optional(self, key: str) -> float | None:
        try:
            value = float(self.text(key))
        except ValueError:
            return None
        return value if math.isfinite(value) else None

    def number(self, key: str) -> float:
        value = self.optional(key)
        if value is None:
            raise self._unusable(key)
        return value

    def positive(self, key: str) -> float:
        if not 1e-9 < (value := self.number(key)) < 1e12:
            raise self._unusable(key)
        return value

    def count(self, key: str) -> int:
        if (value := int(self.number(key))) < 1:
            raise self._unusable(key)
        return value

    def _unusable(self, key: str) -> InputError:
        return InputError(
            f"The {self.name} file gives no usable {key}, so the spectrum cannot be placed on its axis. "
            "Copy the whole experiment from the spectrometer again."
        )
