"""Fit the score and its calibration, and write search_engine/scoring/parameters.json.

    python -m scripts.fit_model LIBRARY QUERIES.jsonl... --predicted LIBRARY... --texts TEXTS.jsonl [--folds 3]

Each line of a query file has `spectra` and `answer`: the first blocks of the right InChIKeys, or none if the compound
is absent. With --folds it writes nothing, and reports figures for compounds that each fit did not see.
"""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np
from msgspec.structs import replace

from scripts.fitting.calibrate import calibrate
from scripts.fitting.cases import Case, Question, each_nucleus, make_case, read_questions, repeat_measurements, trimmed
from scripts.fitting.optimise import fit_score
from scripts.fitting.report import report
from search_engine.index import Segment, build_segment
from search_engine.record import Record
from search_engine.references.files import read_records
from search_engine.scoring import parameters as shipped
from search_engine.scoring.parameters import Parameters

START = Path(__file__).parent / "fitting" / "start.json"
FITTED = Path(shipped.__file__).with_suffix(".json")
PREDICTED = ", predicted"
RAREST = {"13C": 2e-4, "1H": 4e-3}  # per ppm: one odd shift must not outweigh all the others


def with_backgrounds(start: Parameters, records: Sequence[Record]) -> Parameters:
    nuclei = {}
    for nucleus, model in start.nuclei.items():
        old = model.background
        shifts = [
            shift for record in records for each in record.spectra if each.kind == nucleus for shift in each.shifts
        ]
        edges = old.first + old.step * (np.arange(len(old.density) + 1) - 0.5)
        density = np.histogram(np.array(shifts), edges, density=True)[0]
        density = density.clip(min=RAREST[nucleus])
        nuclei[nucleus] = replace(model, background=replace(old, density=density.tolist()))
    return replace(start, nuclei=nuclei)


def fit(cases: Sequence[Case], start: Parameters) -> Parameters:
    # A case without its answer says nothing of how two lists of one compound differ, unless it was chosen as absent.
    useful = [trimmed(case, start) for case in cases if case.true.any() or "absent" in case.group]
    measured, predicted = ([c for c in useful if c.group.endswith(PREDICTED) == each] for each in (False, True))
    return calibrate(cases, fit_score(measured, predicted, start))


def predicted_cases(
    options: argparse.Namespace, measured: Segment, asked: list[Question], start: Parameters
) -> list[Case]:
    """Texts against all the libraries together, and the 13C lists that have an answer among the predicted alone."""
    records = [record for path in options.predicted for record in read_records(path)]
    predicted, known = build_segment(records), {r.structure.inchikey[:14] for r in records if r.structure}
    texts = list(read_questions(options.texts))
    lists = [each for each in asked if each.group in options.also and not known.isdisjoint(each.answer)]
    trials = [(each, [measured, predicted]) for text in texts for each in (text, *each_nucleus(text))]
    trials += [(each, [predicted]) for each in lists]
    return [
        *(make_case(each, [measured], start) for each in texts),
        *(make_case(each._replace(group=each.group + PREDICTED), library, start) for each, library in trials),
    ]


def write(parameters: Parameters) -> None:
    rounded = json.loads(msgspec.json.encode(parameters), parse_float=lambda text: float(f"{float(text):.3g}"))
    FITTED.write_text(json.dumps(rounded, indent=1) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("library", type=Path)
    parser.add_argument("queries", type=Path, nargs="+")
    parser.add_argument("--predicted", type=Path, nargs="+", required=True, help="libraries of predicted spectra")
    parser.add_argument("--texts", type=Path, required=True, help="queries with `text` and a `smiles` among those")
    parser.add_argument("--also", nargs="*", default=["c13", "h1", "hsqc"], help="sets to try on the predicted too")
    parser.add_argument("--folds", type=int)
    options = parser.parse_args()
    records = list(read_records(options.library))
    start = with_backgrounds(msgspec.json.decode(START.read_bytes(), type=Parameters), records)
    questions = [question for path in options.queries for question in read_questions(path)]
    questions += [*repeat_measurements(records, "13C"), *repeat_measurements(records, "1H")]
    library = build_segment(records)
    cases = [make_case(question, [library], start) for question in questions]
    cases += predicted_cases(options, library, questions, start)
    if folds := options.folds:
        fits = [fit([case for case in cases if case.key % folds != fold], start) for fold in range(folds)]
        report((case, fits[case.key % folds]) for case in cases)
    else:
        write(parameters := fit(cases, start))
        report((case, parameters) for case in cases)


if __name__ == "__main__":
    main()
