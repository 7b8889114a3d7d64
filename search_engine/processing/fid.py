"""From a 1D FID to a phased spectrum on a flat baseline."""

import numpy as np
from numpy.typing import NDArray

from search_engine.errors import InputError
from search_engine.processing.fid_baseline import baseline_of, solvent_tail
from search_engine.processing.fourier import Sweep, fourier, zero_filled
from search_engine.processing.phase import phased
from search_engine.recording import Fid, Trace

MIN_POINTS, MAX_POINTS = 128, 2**20
_PROTON_BROADENING_HZ, _CARBON_BROADENING_HZ = 0.3, 1.5
_PROTON_BASELINE_PPM, _CARBON_BASELINE_PPM = 0.4, 2.0  # the baseline bends over no less than this
_SHORTEST_FILTER, _LONGEST_FILTER = 10, 160  # points
_EDGE = 0.01  # of the sweep at each end, where filters distort the spectrum


def transform(fid: Fid) -> Trace:
    """Window, zero fill, transform, phase and baseline. Most lines of a signed spectrum (DEPT, APT) end up positive."""
    sweep = Sweep(fid.sweep_hz, fid.mhz, fid.centre_ppm)
    signal = _checked(fid)
    is_proton = fid.experiment == "1H"
    delay = fid.group_delay or _undeclared_delay(signal)
    window = _window(len(signal), fid.sweep_hz, _PROTON_BROADENING_HZ if is_proton else _CARBON_BROADENING_HZ)
    size = zero_filled(len(signal))
    spectrum = fourier(signal * window, size, delay)
    kept = slice(int(size * _EDGE), size - int(size * _EDGE))
    ppm, spectrum = sweep.ppm(size)[kept], phased(spectrum[kept], fid.experiment, fid.sweep_hz / size)
    real = spectrum.real - solvent_tail(ppm, spectrum) if is_proton else spectrum.real
    stiffness = (_PROTON_BASELINE_PPM if is_proton else _CARBON_BASELINE_PPM) / (ppm[-1] - ppm[0])
    return Trace(fid.experiment, ppm, real - baseline_of(real, stiffness), fid.mhz, fid.solvent)


def _checked(fid: Fid) -> NDArray[np.complex128]:
    """The signal, scaled to a largest point of 1."""
    if not MIN_POINTS <= len(fid.signal) <= MAX_POINTS:
        raise InputError(
            f"The FID has {len(fid.signal):,} points; {MIN_POINTS} to {MAX_POINTS:,} can be processed. "
            "Give the processed spectrum or its peak list."
        )
    largest = float(np.abs(fid.signal).max())
    if not 1e-100 < largest < np.inf or not 0 <= fid.group_delay < len(fid.signal):
        raise InputError("The FID is empty or damaged. Copy the experiment from the spectrometer again.")
    return fid.signal / largest


def _undeclared_delay(signal: NDArray[np.complex128]) -> float:
    """Exports often drop the filter's parameters. Such an FID starts near zero and then jumps to its full height."""
    start = np.abs(signal[:_LONGEST_FILTER])
    jump = int(np.argmax(start > start.max() / 2))
    if jump < _SHORTEST_FILTER or start[: jump * 3 // 4].mean() > 0.1 * start[jump:].mean():
        return 0.0
    return float(jump)


def _window(points: int, sweep_hz: float, broadening_hz: float) -> NDArray[np.float64]:
    """An exponential, brought to zero over the last half so that an FID that was cut off does not ring."""
    n = np.arange(points, dtype=np.float64)
    taper = np.sin(np.pi / 2 * np.minimum(2 * (1 - n / points), 1)) ** 2
    return np.asarray(np.exp(-np.pi * broadening_hz / sweep_hz * n) * taper)
