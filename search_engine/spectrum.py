"""A peak list: the one form that queries and references share."""

import math
from typing import Literal, cast

import msgspec

from search_engine.errors import InputError

Kind = Literal["13C", "1H", "HSQC"]
KINDS: tuple[Kind, ...] = ("13C", "1H", "HSQC")

# Hydrogens on a carbon: a number, the possible numbers ([1, 3] is "CH or CH3"), or unknown.
Hydrogens = int | list[int] | None

# Wide enough for CI4 (-292 ppm), carbenes and metal hydrides; narrow enough to catch Hz typed as ppm.
SHIFT_RANGE = {"13C": (-300.0, 400.0), "1H": (-40.0, 30.0)}
MAX_PEAKS = 2000
MAX_COUNT = 1000


class Spectrum(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Shifts in ppm (HSQC pairs are 1H then 13C). The other lists run parallel to `shifts`."""

    kind: Kind
    shifts: list[float | tuple[float, float]]
    hydrogens: list[Hydrogens] | None = None
    counts: list[int | None] | None = None  # equivalent atoms; for 1H, the integral
    intensities: list[float | None] | None = None
    # Atoms that give each peak, counted from 0 in the record's SMILES. A proton names the atom that carries it.
    atoms: list[list[int]] | None = None
    solvent: str | None = None
    predicted: bool = False
    protonated_only: bool = False  # a DEPT list: quaternary carbons are not expected
    window: tuple[float, float] | None = None  # the ppm range recorded (for HSQC, of 13C)

    def __post_init__(self) -> None:
        self._check_shifts()
        self._check_columns()

    @property
    def carbon_shifts(self) -> list[float]:
        return self._axis("13C", 1)

    @property
    def proton_shifts(self) -> list[float]:
        return self._axis("1H", 0)

    def _axis(self, nucleus: str, position: int) -> list[float]:
        if self.kind == "HSQC":
            return [pair[position] for pair in cast("list[tuple[float, float]]", self.shifts)]
        return cast("list[float]", self.shifts) if self.kind == nucleus else []

    def _check_shifts(self) -> None:
        if not self.shifts:
            raise InputError(f"The {self.kind} spectrum has no shifts.")
        if len(self.shifts) > MAX_PEAKS:
            raise InputError(f"The {self.kind} spectrum has {len(self.shifts):,} peaks; the limit is {MAX_PEAKS:,}.")
        if any(isinstance(shift, tuple | list) != (self.kind == "HSQC") for shift in self.shifts):
            form = "a pair of numbers, 1H then 13C" if self.kind == "HSQC" else "one number"
            raise InputError(f"Each {self.kind} shift must be {form}.")
        for nucleus, shifts in (("1H", self.proton_shifts), ("13C", self.carbon_shifts)):
            for shift in shifts:
                check_shift(shift, nucleus)
        if self.window and not -math.inf < self.window[0] < self.window[1] < math.inf:
            raise InputError("The window must be two ppm values, the lower one first.")

    def _check_columns(self) -> None:
        for name in ("hydrogens", "counts", "intensities", "atoms"):
            column = getattr(self, name)
            if column is not None and len(column) != len(self.shifts):
                raise InputError(f"There are {len(self.shifts)} shifts but {len(column)} {name}.")
        for hydrogens in self.hydrogens or ():
            options = hydrogen_options(hydrogens)
            if not options or min(options) < 0 or max(options) > 4:
                raise InputError(f"A carbon carries 0 to 4 hydrogens, not {hydrogens}.")
        for count in self.counts or ():
            if count is not None and not 1 <= count <= MAX_COUNT:
                raise InputError(f"A count of equivalent atoms must be from 1 to {MAX_COUNT}, not {count}.")
        if any(value is not None and not math.isfinite(value) for value in self.intensities or ()):
            raise InputError("An intensity is not a finite number.")


def check_shift(shift: float, nucleus: str) -> None:
    low, high = SHIFT_RANGE[nucleus]
    if math.isnan(shift):
        raise InputError(f"A {nucleus} shift is NaN, which is not a number.")
    if not low <= shift <= high:
        raise InputError(f"{shift:g} ppm is outside the range of {nucleus} shifts ({low:g} to {high:g} ppm).")


def hydrogen_options(hydrogens: Hydrogens) -> list[int]:
    if hydrogens is None:
        return [0, 1, 2, 3, 4]
    return [hydrogens] if isinstance(hydrogens, int) else hydrogens
