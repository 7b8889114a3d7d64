"""How often “which of these is it?” is right, among the most similar structures of a set of journal texts.

    python -m benchmarks.candidates TEXTS.jsonl PREDICTED.jsonl

Each text has its `smiles`. PREDICTED holds those structures: see `loadreference --predict` and `exportreference`.
"""

import argparse
from collections import Counter
from pathlib import Path

from scripts.fitting.cases import read_questions
from search_engine.prediction.candidates import Candidate, rank_predicted
from search_engine.query import Query
from search_engine.references.files import read_records

RIVALS = 4


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("texts", type=Path)
    parser.add_argument("predicted", type=Path)
    options = parser.parse_args()
    records = {each.structure.inchikey[:14]: each for each in read_records(options.predicted) if each.structure}
    bits = {key: int.from_bytes(each.structure.morgan) for key, each in records.items() if each.structure}
    questions = [each for each in read_questions(options.texts) if each.answer[0] in records]
    outcomes: dict[str, Counter[str]] = {"With the right structure": Counter(), "Without it": Counter()}
    for question in questions:
        right = question.answer[0]
        tanimoto = {
            key: (each & bits[right]).bit_count() / (each | bits[right]).bit_count() for key, each in bits.items()
        }
        rivals = sorted(bits.keys() - {right}, key=lambda key: (-tanimoto[key], key))[:RIVALS]
        for keys, tally in zip(([*rivals, right], rivals), outcomes.values(), strict=True):
            candidates = {Candidate(key, key, records[key].smiles): records[key].spectra for key in keys}
            answer = rank_predicted(Query(question.spectra), candidates, [])
            first = answer.hits[0].id == right
            tally.update({"first": first, f"{'right' if first else 'wrong'} match": answer.verdict == "match"})
            tally["none of these"] += answer.verdict == "none"
    for name, tally in outcomes.items():
        print(f"{name}, {len(questions)} texts:", ", ".join(f"{k} {n / len(questions):.1%}" for k, n in tally.items()))


if __name__ == "__main__":
    main()
