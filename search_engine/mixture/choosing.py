"""Choose the components together: the set under which the whole spectrum is likeliest."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from search_engine.index.segment import STEREO_BITS
from search_engine.mixture.fitting import Fit, best_fits
from search_engine.mixture.peaks import Peaks
from search_engine.mixture.pool import Pool
from search_engine.scoring.comparison import Flags
from search_engine.scoring.parameters import Parameters
from search_engine.scoring.shortlist import Source

MAX_COMPONENTS = 120
BEAM = 8  # sets kept at each size, for a short list
SHORT_LIST = 70  # peaks
FITTED = 60  # references fitted in full at each step
FITTED_RIVALS = 12  # for one component of a long HSQC, where few references come near its peaks
SMALLEST_LIBRARY = 500  # a fit must stand out among this many compounds, however few there are
PEAKS_EACH = 15  # in a long list; a short one starts from one component


class Option(NamedTuple):
    """A reference, and what it adds to the log probability of a set."""

    gain: float
    fit: Fit


class Choice(NamedTuple):
    fits: tuple[Fit, ...]
    log_probability: float


def skeleton(fit: Fit) -> int:
    return fit.identity >> STEREO_BITS


class Chooser:
    def __init__(self, peaks: Peaks, sources: Sequence[Source], parameters: Parameters) -> None:
        self.peaks, self.parameters, self.pool = peaks, parameters, Pool(peaks, sources)
        self.log_rivals = math.log(max(self.pool.library_size, SMALLEST_LIBRARY))
        self.expected = max((len(peaks) - 45) / PEAKS_EACH, 1)  # components; each one found makes another likelier
        self.counted: list[bool] = (~peaks.observed.suspect).tolist()  # solvent and TMS need no explaining
        self.count: int = sum(self.counted)
        solvent = peaks.observed.contaminant * peaks.proton_chance
        self.log_chance: list[float] = np.log(np.where(self.counted, peaks.chance, solvent)).tolist()
        self.fitted: dict[tuple[bytes, int], list[Fit]] = {}

    def free(self, fits: Sequence[Fit]) -> Flags:
        free = np.ones(len(self.peaks), bool)
        free[[peak for fit in fits for peak in fit.peaks]] = False
        return free

    def log_probability(self, fits: Sequence[Fit]) -> float:
        """Against chance alone. Unexplained peaks fall at an unknown rate, so the last ones count the most."""
        return sum(map(self._earned, fits)) + self._log_prior(len(fits), self._strays(fits))

    def _earned(self, fit: Fit) -> float:
        return fit.log_likelihood - sum(map(self.log_chance.__getitem__, fit.peaks))

    def _strays(self, fits: Sequence[Fit]) -> int:
        return self.count - sum(map(self._taken, fits))

    def _taken(self, fit: Fit) -> int:
        return sum(map(self.counted.__getitem__, fit.peaks))

    def _log_prior(self, components: int, strays: int) -> float:
        choices = math.lgamma(components + self.expected) - math.lgamma(self.expected) - components * self.log_rivals
        return choices + _log_strays(strays) - _log_strays(self.count)

    def gains(self, fits: Sequence[Fit], new: Iterable[Fit]) -> list[Option]:
        """What each of `new` would add to the set."""
        strays = self._strays(fits)
        before = self._log_prior(len(fits), strays)
        return [
            Option(self._earned(fit) + self._log_prior(len(fits) + 1, strays - self._taken(fit)) - before, fit)
            for fit in new
        ]

    def options(self, fits: Sequence[Fit], count: int = FITTED) -> list[Option]:
        """What could join the set, best first."""
        free = self.free(fits)
        if not free.any():
            return []
        if (key := (free.tobytes(), count)) not in self.fitted:
            self.fitted[key] = best_fits(self.peaks, free, self.pool, count, self.parameters)
        present = {fit.identity for fit in fits}
        new = (fit for fit in self.fitted[key] if fit.identity not in present)
        return sorted(self.gains(fits, new), key=_best_first)

    def replacements(self, others: Sequence[Fit]) -> list[Option]:
        """What could fill the place of a component that was taken out, best first."""
        return self.options(others, FITTED_RIVALS if self.pool.needs_protons else FITTED)

    def refill(self, fits: Sequence[Fit]) -> None:
        if (free := self.free(fits)).any():
            self.pool.refill(free)
            self.fitted.clear()

    def choose(self) -> tuple[Fit, ...]:
        self.refill(())
        return self._refine(self._beam_search() if len(self.peaks) <= SHORT_LIST else self._greedy_search())

    def _beam_search(self) -> tuple[Fit, ...]:
        """A set may look worse before it looks better: the gain comes when the last peaks are explained."""
        best = Choice((), 0.0)
        beam = [best]
        while beam and len(beam[0].fits) < len(best.fits) + 3:
            grown: dict[frozenset[int], Choice] = {}
            for fits, log_probability in beam:
                for gain, fit in self.options(fits)[:BEAM]:
                    choice, key = Choice((*fits, fit), log_probability + gain), frozenset(map(skeleton, (*fits, fit)))
                    if key not in grown or grown[key].log_probability < choice.log_probability:
                        grown[key] = choice
            beam = sorted(grown.values(), key=lambda choice: -choice.log_probability)[:BEAM]
            if beam:
                best = max(best, beam[0], key=lambda choice: choice.log_probability)
                self.refill(beam[0].fits)
        return best.fits

    def _greedy_search(self) -> tuple[Fit, ...]:
        """In each round take every good fit that wants no peak of a better one."""
        fits: list[Fit] = []
        while len(fits) < MAX_COMPONENTS:
            options, before = self.options(fits), len(fits)
            wanted: set[int] = set()
            for gain, fit in options:
                if gain > 0 and wanted.isdisjoint(fit.peaks) and len(fits) < MAX_COMPONENTS:
                    fits.append(fit)
                    wanted.update(fit.peaks)
            if len(fits) == before:
                break
            self.refill(fits)
        return tuple(fits)

    def _refine(self, fits: tuple[Fit, ...]) -> tuple[Fit, ...]:
        """Take each component out in turn, and put back whatever then fits best, or nothing."""
        for fit in fits:
            others = tuple(other for other in fits if other is not fit)
            gain, best = min([*self.gains(others, [fit]), *self.replacements(others)[:1]], key=_best_first)
            fits = (*others, best) if gain > 0 else others
        return fits


def _best_first(option: Option) -> tuple[float, int]:
    return -round(option.gain, 4), option.fit.identity


def _log_strays(count: int) -> float:
    """The ways to order that many unexplained peaks, times the prior for their number."""
    return math.lgamma(count + 1) - math.log((count + 1) * (count + 2))
