"""Carbons split by fluorine. Lines are joined only where chance could hardly have placed them so."""

from itertools import pairwise
from typing import NamedTuple

from search_engine.processing.multiplets import runs
from search_engine.processing.peaks import Peak


class Splitting(NamedTuple):
    pattern: tuple[int, ...]
    hz: tuple[float, float]
    ppm: tuple[float, float]


DOUBLET, QUARTET = (1, 1), (1, 3, 3, 1)
# One bond, two bonds, then further.
ARYL_FLUORIDE = (
    Splitting(DOUBLET, (235, 262), (148, 170)),
    Splitting(DOUBLET, (16, 28), (98, 135)),
    Splitting(DOUBLET, (1.5, 14), (100, 165)),
)
TRIFLUOROMETHYL = (
    Splitting(QUARTET, (265, 295), (112, 130)),
    Splitting(QUARTET, (26, 42), (40, 185)),
    Splitting(QUARTET, (2, 7), (105, 150)),
)


def join_fluorine_multiplets(peaks: list[Peak], mhz: float) -> tuple[list[Peak], list[float]]:
    """The peaks with each C–F multiplet as one, and the centres of those multiplets."""
    centres: list[float] = []
    for splittings in (TRIFLUOROMETHYL, ARYL_FLUORIDE):
        rest, found = peaks, []
        for splitting in splittings:
            found.append(_multiplets(rest, splitting, mhz))
            rest = [peak for peak in rest if not any(peak in lines for lines in found[-1])]
        # Two equal pairs can be chance. A ring also shows a longer coupling; a 1:3:3:1 quartet needs no more proof.
        if found[0] and found[1] and (found[2] or splittings is TRIFLUOROMETHYL):
            joined = [_joined(lines) for multiplets in found for lines in multiplets]
            peaks, centres = sorted(rest + joined), centres + [peak.shift for peak in joined]
    if fine := _fine_multiplets(peaks, mhz, has_fluorine=bool(centres)):
        joined = [_joined(lines) for lines in fine]
        peaks = sorted(joined + [peak for peak in peaks if not any(peak in lines for lines in fine)])
        centres += [peak.shift for peak in joined]
    return peaks, sorted(centres)


def _fine_multiplets(peaks: list[Peak], mhz: float, has_fluorine: bool) -> list[list[Peak]]:
    """Ring carbons near CF3 groups: a septet between two of them, or a quartet of which only the middle is resolved."""
    far = TRIFLUOROMETHYL[-1]
    gap = min(far.hz[1] / mhz, 0.08)  # ppm; on a benchtop instrument, distinct carbons lie only a few Hz apart
    crowds = runs([peak for peak in peaks if far.ppm[0] < peak.shift < far.ppm[1]], gap)
    found = [lines for lines in crowds if len(lines) > 1 and _is_symmetric(lines, mhz)]
    return found if has_fluorine or any(len(lines) > 3 for lines in found) else []


def _is_symmetric(lines: list[Peak], mhz: float) -> bool:
    gaps = [(b.shift - a.shift) * mhz for a, b in pairwise(lines)]
    mirrored = all(a.height / b.height > 0.72 for a, b in zip(lines, reversed(lines), strict=True))
    return mirrored and max(gaps) - min(gaps) < 1


def _multiplets(peaks: list[Peak], splitting: Splitting, mhz: float) -> list[list[Peak]]:
    (low, high), (least, most) = splitting.ppm, splitting.hz
    near = [peak for peak in peaks if low - 5 < peak.shift < high + 5]
    found: list[list[Peak]] = []
    for position, first in enumerate(near):
        for second in near[position + 1 :]:
            spacing = second.shift - first.shift
            if spacing * mhz > most:
                break
            if spacing * mhz < least or not low < first.shift + spacing / 2 < high:
                continue
            lines = [first, second]
            if splitting.pattern == QUARTET:
                lines = [_nearest(near, first.shift - spacing), *lines, _nearest(near, second.shift + spacing)]
            if _fits(lines, splitting.pattern, spacing, mhz) and not any(set(lines) & set(each) for each in found):
                found.append(lines)
    return found


def _nearest(peaks: list[Peak], shift: float) -> Peak:
    return min(peaks, key=lambda peak: abs(peak.shift - shift))


def _fits(lines: list[Peak], pattern: tuple[int, ...], spacing: float, mhz: float) -> bool:
    even = all(abs(b.shift - a.shift - spacing) < min(2 / mhz, spacing / 3) for a, b in pairwise(lines))
    units = [line.height / share / lines[0].height for line, share in zip(lines, pattern, strict=True)]
    return even and min(units) > (0.72 if pattern == DOUBLET else 0.5) * max(units)


def _joined(lines: list[Peak]) -> Peak:
    centre = sum(line.shift for line in lines) / len(lines)
    return Peak(centre, sum(line.height for line in lines), lines[0].width, sum(line.area for line in lines))
