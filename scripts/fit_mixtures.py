"""Fit the probability that a mixture's component is right, and write search_engine/mixture/weights.json.

    python -m scripts.fit_mixtures LIBRARY --mixtures FILE --present FILE --absent FILE

The files hold 13C queries as for `scripts.fit_model`: mixtures, single compounds of the library, and compounds that it
lacks. A real sample often holds one of the last kind, and its nearest analogue must not be named with confidence.
The figures that are printed are cross-validated.
"""

import argparse
import json
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from importlib.resources import files
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from scripts.fitting.cases import Question, read_questions
from search_engine.answer import SURE
from search_engine.index import Segment, build_segment
from search_engine.mixture.choosing import Chooser
from search_engine.mixture.peaks import mixture_peaks
from search_engine.mixture.weighing import SUREST, weigh
from search_engine.query import Filters
from search_engine.references.files import read_records
from search_engine.scoring.parameters import Floats, fitted
from search_engine.search import sources_of
from search_engine.spectrum import Spectrum

FOLDS, PULL = 4, 0.1
Trial = tuple[int, Question, Segment]  # trials of one sample share a number, and so a fold


def trials(options: argparse.Namespace) -> Iterator[Trial]:
    records, dice = list(read_records(options.library)), random.Random(0)
    library, ids = build_segment(records), defaultdict(list)
    for record in records:
        ids[record.structure and record.structure.inchikey[:14]].append(record.id)
    present, absent = list(read_questions(options.present)), list(read_questions(options.absent))
    for number, mixture in enumerate(read_questions(options.mixtures)):
        yield number, mixture._replace(group="Mixtures"), library
        lacking = library.without(ids[dice.choice(mixture.answer)])
        yield number, mixture._replace(group="The same, one component taken out of the library"), lacking
    for number, known in enumerate(present[::4]):
        yield number, known._replace(group="One compound of the library"), library
    for number, unknown in enumerate(absent):
        if number % 4:
            yield number // 4, unknown._replace(group="One absent compound"), library
        else:
            known = dice.choice(present)
            shifts = sorted({*known.spectra[0].carbon_shifts, *unknown.spectra[0].carbon_shifts})
            yield number // 4, Question("One of each", [Spectrum("13C", [*shifts])], known.answer), library


def logistic_fit(features: Floats, right: Floats) -> Floats:
    def loss(vector: Floats) -> float:
        return float(np.logaddexp(0, features @ vector * (1 - 2 * right)).sum() + PULL * vector[1:] @ vector[1:])

    return np.asarray(minimize(loss, np.zeros(features.shape[1])).x)


def report(samples: dict[str, int], groups: Sequence[str], stated: Floats, right: Floats) -> None:
    print(f"| Samples | Number | Right components | Of those, stated at {SURE:.0%} | Wrong, stated at {SURE:.0%} |")
    print("|---" * 5 + "|")
    for group, count in samples.items():
        own, sure, good = np.array(groups) == group, stated >= SURE, right > 0
        print(
            f"| {group} | {count} | {(own & good).sum()} | {(own & good & sure).sum()} | {(own & ~good & sure).sum()} |"
        )
    print("\n| Stated probability | Components | Mean stated | Right |\n" + "|---" * 4 + "|")
    for low, high in pairwise((0, 0.3, 0.6, SURE, 1)):
        band = (stated >= low) & (stated < high)
        print(f"| {low} to {high} | {band.sum()} | {stated[band].mean():.2f} | {right[band].mean():.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("library", type=Path)
    for name in ("--mixtures", "--present", "--absent"):
        parser.add_argument(name, type=Path, required=True)
    samples: dict[str, int] = defaultdict(int)
    named = []
    for number, question, library in trials(parser.parse_args()):
        samples[question.group] += 1
        for each in weigh(Chooser(mixture_peaks(question.spectra), sources_of({"": [library]}, Filters()), fitted())):
            is_right = library.compounds.label(each.fit.record).inchikey[:14] in question.answer
            named.append((question.group, number % FOLDS, each.features, is_right))
    groups, folds, described, outcomes = zip(*named, strict=True)
    features, right = np.array([[*each.values()] for each in described]), np.array(outcomes, float)
    stated = np.zeros(len(right))
    for fold in range(FOLDS):
        held = np.array(folds) == fold
        stated[held] = expit(features[held] @ logistic_fit(features[~held], right[~held])).clip(max=SUREST)
    report(samples, groups, stated, right)
    weights = dict(zip(described[0], logistic_fit(features, right).round(2).tolist(), strict=True))
    Path(str(files("search_engine.mixture") / "weights.json")).write_text(json.dumps(weights, indent=1) + "\n")


if __name__ == "__main__":
    main()
