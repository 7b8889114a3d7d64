"""What was understood of an upload, for the chemist to check."""

import msgspec
import numpy as np

from search_engine.answer import SetAside
from search_engine.recording import Trace

OUTLINE_BINS = 8192
OUTLINE_HEIGHT = 20_000


class Outline(msgspec.Struct, frozen=True):
    """A trace cut down for plotting: the least and greatest value of each bin, in the order in which they occur."""

    first_ppm: float
    last_ppm: float
    heights: list[int]


class Origin(msgspec.Struct, frozen=True, omit_defaults=True):
    """Where one spectrum of the query came from, and what was done to it."""

    source: str  # a path in the upload; empty for typed text
    format: str
    experiment: str
    offset: float = 0.0  # ppm added by re-referencing
    removed: list[SetAside] = []
    notes: list[str] = []
    outline: Outline | None = None


class Skipped(msgspec.Struct, frozen=True, omit_defaults=True):
    source: str
    what: str  # "COSY"; empty for a file that was not read
    why: str


class Account(msgspec.Struct, frozen=True):
    spectra: list[Origin]  # parallel to the query's
    skipped: list[Skipped]


def outline_of(trace: Trace, offset: float) -> Outline:
    heights = np.nan_to_num(trace.intensity)
    if len(heights) > 2 * OUTLINE_BINS:
        # Bins of unequal length keep the axis even; a short one repeats its last point.
        edges = np.linspace(0, len(heights), OUTLINE_BINS + 1).round().astype(int)
        bins = heights[np.minimum(edges[:-1, None] + np.arange(np.diff(edges).max()), edges[1:, None] - 1)]
        extremes = np.sort(np.column_stack([bins.argmin(axis=1), bins.argmax(axis=1)]), axis=1)
        heights = np.take_along_axis(bins, extremes, axis=1).ravel()
    scaled = heights / (np.abs(heights).max() or 1.0) * OUTLINE_HEIGHT
    return Outline(float(trace.ppm[0] + offset), float(trace.ppm[-1] + offset), scaled.round().astype(int).tolist())
