"""From the FIDs of an HSQC to a plane: phased where the peaks agree on a phase, else their magnitude."""

import numpy as np
from numpy.typing import NDArray

from search_engine.errors import InputError
from search_engine.processing.fourier import Sweep, across, fourier, zero_filled
from search_engine.processing.phase import Lines, fit_phase, weight_of
from search_engine.recording import Plane, Unused

_REMEDY = "Process it in the spectrometer's program or Mnova, then give the processed spectrum or its peak table."
EXPORT_PROCESSED = Unused("Raw HSQC", f"This kind of raw 2D data cannot be processed reliably. {_REMEDY}")
NON_UNIFORM = Unused("Raw HSQC", f"It was recorded with non-uniform sampling (NUS). {_REMEDY}")
_DOUBTFUL_AXIS = Unused("Raw HSQC", f"Its peaks do not lie where C–H pairs do, so its axes are in doubt. {_REMEDY}")

_MIN_INCREMENTS, _MAX_INCREMENTS, _MAX_POINTS = 16, 1024, 2048
_LONGEST_FID_SECONDS = 0.12  # beyond this the FID only splits each peak into its multiplet
_PROTON_RANGE = (-1.5, 11.5)
_MAX_PEAKS = 60

Complex = NDArray[np.complex128]
Peaks = tuple[NDArray[np.intp], NDArray[np.intp]]  # rows and columns


def from_echoes(echo: Complex, antiecho: Complex) -> tuple[Complex, Complex]:
    """The cosine- and sine-modulated FIDs of a gradient-selected pair."""
    return echo + antiecho, 1j * (echo - antiecho)


def transform_hsqc(cosine: Complex, sine: Complex, proton: Sweep, carbon: Sweep, solvent: str | None) -> Plane | Unused:
    """`cosine` and `sine` are (increment, point); in both dimensions a line above the carrier turns as exp(+iωt)."""
    # An experiment that was stopped early leaves its last FIDs empty.
    increments = min(len(np.trim_zeros(np.abs(cosine).sum(axis=1), "b")), _MAX_INCREMENTS)
    points = min(cosine.shape[1], _MAX_POINTS, int(proton.group_delay + _LONGEST_FID_SECONDS * proton.hz))
    if increments < _MIN_INCREMENTS or not 0 <= proton.group_delay < points - 32:
        raise InputError("The raw HSQC holds too little data to process. Check that the experiment finished.")
    if not 3.9 < proton.mhz / carbon.mhz < 4.1:
        return EXPORT_PROCESSED
    proton_ppm, carbon_ppm = proton.ppm(zero_filled(points)), carbon.ppm(max(zero_filled(increments), 512))
    kept = (proton_ppm > _PROTON_RANGE[0]) & (proton_ppm < _PROTON_RANGE[1])
    if kept.sum() < 8:
        return _DOUBTFUL_AXIS
    both = np.stack([cosine[:increments, :points], sine[:increments, :points]])
    columns = _windowed_fourier(both / (np.abs(both).max() or 1), len(kept), proton.group_delay)[..., kept]
    # The spectra that are real and imaginary in 1H, each complex in 13C.
    real, imaginary = (
        _windowed_fourier((part[0] + 1j * part[1]).T, len(carbon_ppm)).T for part in (columns.real, columns.imag)
    )
    magnitude = np.hypot(np.abs(real), np.abs(imaginary))
    peaks, signal_to_noise = _strongest_peaks(magnitude)
    if not len(signal_to_noise):
        return Unused("Raw HSQC", "No peak stands out from its noise.")
    if _is_doubled(magnitude, peaks) or _is_mirrored(
        proton_ppm[kept][peaks[1]], carbon_ppm[peaks[0]], carbon.centre_ppm
    ):
        return _DOUBTFUL_AXIS
    # Faint peaks are often the sidebands of strong ones, with other phases.
    weight = weight_of(signal_to_noise) * np.minimum(5 * magnitude[peaks] / magnitude[peaks].max(), 1) ** 2
    intensity = _absorption(real, imaginary, across(len(kept))[kept], peaks, weight)
    if intensity is None:
        intensity = magnitude
    intensity -= np.median(intensity, axis=0)
    inner = np.abs(across(len(carbon_ppm))) < 0.485  # axial peaks, which are no correlations, lie on the edges
    return Plane(carbon_ppm[inner], proton_ppm[kept], intensity[inner].astype(np.float32), proton.mhz, solvent)


def _windowed_fourier(signal: Complex, size: int, group_delay: float = 0.0) -> Complex:
    elapsed = np.maximum(np.arange(signal.shape[-1]) - group_delay, 0) / (signal.shape[-1] - group_delay)
    return fourier(signal * np.cos(np.pi / 2 * elapsed) ** 2, size, group_delay)


def _strongest_peaks(magnitude: NDArray[np.float64]) -> tuple[Peaks, NDArray[np.float64]]:
    """At most one to a column, measured against that column's own noise so that a solvent's ridge does not count."""
    rows, height = magnitude.argmax(axis=0), magnitude.max(axis=0)
    signal_to_noise = height / np.maximum(np.median(magnitude, axis=0), 1e-6 * height.max() + 1e-100)
    is_top = (height > np.roll(height, 1)) & (height >= np.roll(height, -1))
    columns = np.flatnonzero(is_top & (signal_to_noise > 4) & (height > 0.03 * height.max()))
    columns = columns[np.argsort(-signal_to_noise[columns])[:_MAX_PEAKS]]
    return (rows[columns], columns), signal_to_noise[columns]


def _is_doubled(magnitude: NDArray[np.float64], peaks: Peaks) -> bool:
    """FIDs that were paired in another way than their parameters say give each peak a twin across the 13C carrier."""
    return bool(np.median(magnitude[-peaks[0], peaks[1]] / magnitude[peaks]) > 0.6)


def _is_mirrored(protons: NDArray[np.float64], carbons: NDArray[np.float64], centre_ppm: float) -> bool:
    """A pulse program can reverse the 13C axis without saying so. One-bond pairs lie near δC = 17 δH + 5."""
    expected = 17 * protons + 5
    misfit, mirrored_misfit = (np.abs(shifts - expected).mean() for shifts in (carbons, 2 * centre_ppm - carbons))
    return bool(misfit > 20 and misfit > 1.5 * mirrored_misfit)


def _absorption(
    real: Complex, imaginary: Complex, across_protons: NDArray[np.float64], peaks: Peaks, weight: NDArray[np.float64]
) -> NDArray[np.float64] | None:
    """Phased in both dimensions, which keeps the signs of an edited HSQC; None if the peaks agree on no phase."""
    across_carbons = across(len(real))
    # A peak's angle in these two is its 13C phase plus and minus its 1H phase.
    plus, minus = (_around(real, peaks) + sign * 1j * _around(imaginary, peaks) for sign in (1, -1))
    protons = Lines(across_protons[peaks[1]], _half_angle(plus * minus.conj()), weight)
    carbons = Lines(across_carbons[peaks[0]], _half_angle(plus * minus), weight)
    proton_phase, carbon_phase = fit_phase(protons, turns=1), fit_phase(carbons, turns=1)
    if min(proton_phase.agreement(protons), carbon_phase.agreement(carbons)) < 0.6:
        return None
    angle = proton_phase.at(across_protons)
    turned = (real * np.cos(angle) + imaginary * np.sin(angle)) * np.exp(-1j * carbon_phase.at(across_carbons))[:, None]
    return np.asarray(turned.real * (1 if turned.real[peaks].sum() >= 0 else -1))


def _around(plane: Complex, peaks: Peaks) -> Complex:
    """(peak, row, column): a phase turns quickly through a peak, so it is averaged over the top."""
    steps = np.arange(-3, 4)
    rows, columns = peaks[0][:, None, None] + steps[:, None], peaks[1][:, None, None] + steps
    return np.asarray(plane[rows % plane.shape[0], columns % plane.shape[1]])


def _half_angle(products: Complex) -> NDArray[np.float64]:
    return np.asarray(np.angle((products * np.abs(products) ** 2).sum(axis=(1, 2))) / 2)
