"""How long a spectrometer's digital filter holds back the signal, in complex points."""

import math
from collections.abc import Sequence

# Firmware 11 and 12 by decimation factor (Westler and Abildgaard's measurements). They differ at three factors.
_FIRMWARE_11 = {
    2: 46.0, 3: 36.5, 4: 48.0, 6: 50.1667, 8: 53.25, 12: 69.5, 16: 72.25, 24: 70.1667, 32: 72.75, 48: 70.5, 64: 73.0,
    96: 70.6667, 128: 72.5, 192: 71.3333, 256: 72.25, 384: 71.6667, 512: 72.125, 768: 71.8333, 1024: 72.0625,
    1536: 71.9167, 2048: 72.0313,
}  # fmt: skip
_FIRMWARE_12 = _FIRMWARE_11 | {16: 71.625, 32: 72.125, 64: 72.375}
_FIRMWARE_10 = (
    {2: 44.75, 3: 33.5}
    | {2**n: 70.5 - 15.5 / 2**n for n in range(2, 12)}
    | {3 * 2**n: 185 / 3 - 15.5 / (3 * 2**n) for n in range(1, 10)}
)
_FIRMWARE_13 = {factor: 3 - 0.5 / factor for factor in _FIRMWARE_11}
_BRUKER: dict[float, dict[int, float]] = {10: _FIRMWARE_10, 11: _FIRMWARE_11, 12: _FIRMWARE_12, 13: _FIRMWARE_13}


def bruker_group_delay(grpdly: float | None, dspfvs: float | None, decim: float | None) -> float:
    """From the parameters of these names. Zero where they do not tell; `transform` then looks at the FID itself.

    >>> bruker_group_delay(-1, 12, 8)
    53.25
    """
    if grpdly is not None and 0 < grpdly < math.inf:
        return grpdly
    if dspfvs is None or decim is None or not math.isfinite(decim):
        return 0.0
    return _BRUKER.get(dspfvs, {}).get(round(decim), 0.0)


def jeol_group_delay(orders: Sequence[int], factors: Sequence[int]) -> float:
    """Each stage of the cascade delays by half its length, which the decimation from there on divides."""
    if len(orders) != len(factors) or not all(factors):
        return 0.0
    return sum((order - 1) / 2 / math.prod(factors[stage:]) for stage, order in enumerate(orders))
