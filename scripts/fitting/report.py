"""Accuracy and calibration, as Markdown tables."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from scripts.fitting.calibrate import in_small_library, without_answer
from scripts.fitting.cases import Case
from search_engine.scoring.confidence import judge, skeletons
from search_engine.scoring.parameters import Parameters


class Outcome(NamedTuple):
    rank: float  # of the right skeleton, from 1
    verdict: str
    probability: float  # of the best hit


def outcome(case: Case, parameters: Parameters) -> Outcome:
    ranking = case.ranking(parameters)
    total, judgement = ranking.scores.total[:-1], judge(ranking, parameters.calibrations)
    ahead = skeletons(case.identities)[(total >= total[case.true].max(initial=-np.inf)) & ~case.true]
    return Outcome(len(set(ahead.tolist())) + 1 if case.true.any() else np.inf, judgement.verdict, judgement.best)


def _row(usual: Outcome, absent: Outcome, small: Outcome) -> list[bool]:
    first, (match, *others) = usual.rank == 1, (each.verdict == "match" for each in (usual, absent, small))
    return [first, usual.rank <= 10, match and first, match and not first, *others]


def report(tested: Iterable[tuple[Case, Parameters]]) -> None:
    groups = defaultdict(list)
    for case, parameters in tested:
        absent = without_answer(case)
        groups[case.group].append([outcome(each, parameters) for each in (case, absent, in_small_library(absent))])
    print(
        "| Set | Queries | Top 1 | Top 10 | Right match | Wrong match | Match, answer removed | The same, 2% library |"
    )
    print("|---" * 8 + "|")
    for group, outcomes in groups.items():
        rows = [_row(*each) for each in outcomes]
        print(f"| {group} | {len(rows)} | " + " | ".join(f"{mean:.3f}" for mean in np.mean(rows, axis=0)) + " |")
    paired = [each for outcomes in groups.values() for both in outcomes if both[0].rank < np.inf for each in both[:2]]
    print("\n| Stated probability | Searches | Mean stated | Best hit right |\n" + "|---" * 4 + "|")
    for low, high in pairwise((0, 0.1, 0.3, 0.5, 0.7, 0.9, 0.97, 1.001)):
        if found := [(each.probability, each.rank == 1) for each in paired if low <= each.probability < high]:
            stated, right = np.mean(found, axis=0)
            print(f"| {low:.2f} to {high:.2f} | {len(found)} | {stated:.3f} | {right:.3f} |")
