"""The fastest and the most usual ways to search shift lists in Python, as their authors describe them."""

import random
from collections.abc import Sequence

import numpy as np
from ms_entropy import FlashEntropySearch
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

HITS = 50


class AssignmentLoop:
    """NMR-Solver's reranking: one linear assignment for each reference. Timed on a sample and scaled up."""

    def __init__(self, references: Sequence[list[float]], sample: int = 5000) -> None:
        self.references = [np.array(shifts) for shifts in random.Random(0).sample(references, sample)]
        self.scale = len(references) / sample

    def search(self, shifts: list[float]) -> NDArray[np.intp]:
        query, scores = np.array(shifts)[:, None], []
        for reference in self.references:
            similarity = np.exp(-((query - reference) ** 2) / 200)
            pairs = linear_sum_assignment(similarity, maximize=True)
            scores.append(similarity[pairs].sum() / similarity.size**0.5)
        return np.argsort(scores)[::-1][:HITS]


class FlashEntropy:
    """Flash entropy search (ms-entropy), made for mass spectra: shifts + 30 stand for m/z, with a tolerance of 1."""

    def __init__(self, references: Sequence[list[float]]) -> None:
        self.index = FlashEntropySearch(max_ms2_tolerance_in_da=1.0, mz_index_step=0.01)
        spectra = [{"precursor_mz": 500.0, "peaks": self._peaks(shifts)} for shifts in references]
        self.index.build_index(spectra, max_indexed_mz=500.005, min_ms2_difference_in_da=2.05)

    @staticmethod
    def _peaks(shifts: list[float]) -> NDArray[np.float32]:
        return np.array([(shift + 30, 1.0) for shift in shifts], np.float32)

    def search(self, shifts: list[float]) -> NDArray[np.intp]:
        peaks = self.index.clean_spectrum_for_search(500.0, self._peaks(shifts), min_ms2_difference_in_da=2.05)
        scores = self.index.open_search(peaks, 1.0)
        best = np.argpartition(-scores, HITS)[:HITS]
        return best[np.argsort(-scores[best])]
