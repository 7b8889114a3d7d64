"""Automatic phasing. Each line votes with its own phase, so neither a huge solvent line nor a negative one rules."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from search_engine.processing.fourier import across
from search_engine.recording import Experiment

_MAX_LINES = 150
# First-order phases, across the whole sweep. Each point that is lost at the start of an FID adds a turn.
_STEEPEST_TURNS = 12
_SLOPE_STEP = np.radians(4)
_USUAL_SLOPE = np.radians(60)
_LINE_ERROR = np.radians(10)  # of a strong line's phase: its neighbours and its shape bend it
_PROTON_LINE_HZ, _CARBON_LINE_HZ = 1.5, 5.0
_TAIL_STEP_HZ = 4.0
_LARGEST_SKEW, _SKEW_UNDER_WATER = np.radians([45, 20])
# A plain "13C" may be an APT that is not named so, and a DEPT-90 keeps traces of its CH2 lines.
_SAME_SIGN = {"1H": 1.0, "DEPT-45": 1.0, "13C": 0.1, "DEPT-90": 0.1}


class Lines(NamedTuple):
    position: NDArray[np.float64]  # from -0.5 to 0.5 across the sweep
    angle: NDArray[np.float64]
    weight: NDArray[np.float64]


class Phase(NamedTuple):
    constant: float
    slope: float

    def at(self, position: NDArray[np.float64]) -> NDArray[np.float64]:
        return self.constant + self.slope * position

    def undo(self, spectrum: NDArray[np.complex128]) -> NDArray[np.complex128]:
        return np.asarray(spectrum * np.exp(-1j * self.at(across(len(spectrum)))))

    def agreement(self, lines: Lines) -> float:
        """1 if all lines are in absorption, up or down; -1 if all are in dispersion."""
        return float(np.average(np.cos(2 * (lines.angle - self.at(lines.position))), weights=lines.weight))


def phased(spectrum: NDArray[np.complex128], experiment: Experiment, hz_per_point: float) -> NDArray[np.complex128]:
    is_proton = experiment == "1H"
    reach = max(2, round((_PROTON_LINE_HZ if is_proton else _CARBON_LINE_HZ) / hz_per_point))
    lines = _lines(spectrum, reach)
    if not len(lines.angle):
        return spectrum
    phase = fit_phase(lines, _STEEPEST_TURNS, _SAME_SIGN.get(experiment, 0.0))
    spectrum = phase.undo(spectrum)
    if not is_proton:
        return spectrum
    # Imperfect shims skew the top of a 1H line by several degrees, enough to spoil integrals. Its tails stay true.
    correction = _refined(_tails(spectrum, max(2, round(_TAIL_STEP_HZ / hz_per_point))), float(lines.position.std()))
    # Under a dominant line all tails are its own, and water often has another phase than the sample.
    limit = _SKEW_UNDER_WATER if _is_dominated(np.abs(spectrum), 40 * reach) else _LARGEST_SKEW
    is_small = np.average(np.abs(correction.at(lines.position)), weights=lines.weight) < limit
    return correction.undo(spectrum) if is_small else spectrum


def _is_dominated(height: NDArray[np.float64], reach: int) -> bool:
    is_far = np.abs(np.arange(len(height)) - height.argmax()) > reach
    return bool(height.max() > 12 * height[is_far].max(initial=0))


def is_phased(real: NDArray[np.float64]) -> bool:
    """Whether the lines of a processed spectrum are in absorption."""
    lines = _lines(with_dispersion(real), max(2, len(real) // 8192))
    return not len(lines.angle) or Phase(0, 0).agreement(lines) > 0.6 * fit_phase(lines, turns=1).agreement(lines)


def with_dispersion(real: NDArray[np.float64]) -> NDArray[np.complex128]:
    """The complex spectrum that belongs to a real one, by the Hilbert transform."""
    return np.asarray(2 * np.fft.ifft(np.fft.rfft(real - real.mean()), len(real)).conj() + real.mean())


def weight_of(signal_to_noise: NDArray[np.float64]) -> NDArray[np.float64]:
    """The concentration of a von Mises distribution for twice a line's phase."""
    return np.asarray(1 / (4 * (_LINE_ERROR**2 + (2 / signal_to_noise) ** 2)))


def fit_phase(lines: Lines, turns: float, same_sign: float = 0.0) -> Phase:
    """The likeliest phase, which leaves most lines up. Angles are doubled so that a negative line fits as well.

    `turns` limits the first-order phase. `same_sign`, from 0 to 1, is the reward for turning all lines the same way.
    """
    steps = round(2 * np.pi * turns / _SLOPE_STEP)
    slopes = np.arange(-steps, steps + 1) * _SLOPE_STEP
    turned = np.exp(1j * (lines.angle - slopes[:, None] * lines.position))
    doubled = (turned**2 * lines.weight).sum(axis=1)
    prior = -2 * np.log1p((slopes / _USUAL_SLOPE) ** 2)
    best = int(np.argmax(np.abs(doubled) + same_sign * np.abs((turned * lines.weight).sum(axis=1)) + prior))
    constant = float(np.angle(doubled[best])) / 2
    is_upside_down = (turned[best] * np.exp(-1j * constant)).real @ lines.weight < 0
    return Phase(constant + np.pi * bool(is_upside_down), float(slopes[best]))


def _moving_mean(values: NDArray[np.complex128], reach: int) -> NDArray[np.complex128]:
    sums = np.cumsum(np.pad(values, (reach + 1, reach), mode="edge"))
    return (sums[2 * reach + 1 :] - sums[: -2 * reach - 1]) / (2 * reach + 1)


def _lines(spectrum: NDArray[np.complex128], reach: int) -> Lines:
    """The lines at the finest of three widths, from `reach` points up, that shows a fair share of them."""
    reaches = [min(reach * factor, len(spectrum) // 32 + 1) for factor in (1, 4, 16, 64)]
    # Filtering removes the baseline and the tails of each line's neighbours.
    filtered = [_moving_mean(spectrum, n // 4) - _moving_mean(_moving_mean(spectrum, n), n) for n in reaches]
    found = [_lines_of_width(filtered[n], np.abs(filtered[n + 1]), reaches[n]) for n in range(3)]
    most = max(lines.weight.sum() for lines in found)
    return next(lines for lines in found if lines.weight.sum() >= most / 2)


def _lines_of_width(sharp: NDArray[np.complex128], broader: NDArray[np.float64], reach: int) -> Lines:
    height = np.abs(sharp)
    noise = max(float(np.median(height)), 1e-6 * float(height.max()), 1e-100)
    # A ripple on the flank of a big line is no line: it is dwarfed by what a broader filter lets through.
    is_top = (height > np.roll(height, 1)) & (height >= np.roll(height, -1)) & (height > 0.25 * broader)
    tops = np.flatnonzero(is_top & (height > 4.5 * noise))
    tops = tops[(tops > 3 * reach) & (tops < len(height) - 3 * reach)]
    tops = tops[np.argsort(-height[tops])[: 3 * _MAX_LINES]]
    tops = tops[[height[top] >= height[top - 2 * reach : top + 2 * reach + 1].max() for top in tops]][:_MAX_LINES]
    # The phase turns quickly through a line, so it is averaged over the top rather than read at one point.
    near = sharp[tops[:, None] + np.arange(-reach, reach + 1)] / height[tops, None]
    angle = np.angle((near * np.abs(near) ** 4).sum(axis=1))
    position = across(len(sharp))[tops]
    return Lines(position, angle, weight_of(height[tops] / noise) * _share(position, height[tops]))


def _share(position: NDArray[np.float64], height: NDArray[np.float64]) -> NDArray[np.float64]:
    """Lines that lie close together err together, so they share a vote, by height."""
    is_close = np.abs(position[:, None] - position) < 0.004
    return np.asarray(height / (is_close * height).sum(axis=1))


def _tails(spectrum: NDArray[np.complex128], step: int) -> Lines:
    """Beside a line the spectrum is pure dispersion, so its slope there points along the imaginary axis."""
    step = min(step, len(spectrum) // 16)
    slope = np.diff(spectrum[: len(spectrum) // step * step].reshape(-1, step).mean(axis=1))
    noise = float(np.quantile(np.abs(np.diff(slope)), 0.25)) + 1e-100
    middle, size = slope[1:-1], np.abs(slope[1:-1]) + 1e-100
    # This falls as 1/distance from the line, which gives a small line nearly as many votes as a huge one.
    nearness = np.abs(slope[2:] - slope[:-2]) / size
    angle = np.angle(middle / 1j)
    is_tail = (size > 4 * noise) & (np.abs(angle) < np.pi / 3) & (np.abs(np.angle(slope[2:] * slope[:-2].conj())) < 0.3)
    weight = np.minimum(nearness, 0.5) / (1 + (15 * noise / size) ** 2)
    return Lines(across(len(middle))[is_tail], angle[is_tail], weight[is_tail])


def _refined(tails: Lines, spread: float) -> Phase:
    """A small correction by robust least squares. With few tails it stays near zero over the lines' `spread`."""
    phase = Phase(0.0, 0.0)
    restraint = 0.1 * np.diag([1, max(spread, 0.01) ** 2])
    basis = np.stack([np.ones_like(tails.position), tails.position])
    for tolerance in np.radians([20, 10, 10, 5, 5, 5, 5, 5]):
        weighted = basis * tails.weight / (1 + ((tails.angle - phase.at(tails.position)) / tolerance) ** 2)
        phase = Phase(*np.linalg.solve(weighted @ basis.T + restraint, weighted @ tails.angle))
    return phase
