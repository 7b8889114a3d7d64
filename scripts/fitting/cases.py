"""Queries with known answers, compared once with the library so that any parameters can score them quickly."""

import json
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from search_engine.decoding import convert
from search_engine.errors import InputError
from search_engine.index import Segment
from search_engine.index.segment import STEREO_BITS, text_hash
from search_engine.lines import Nucleus
from search_engine.query import Filters, Query
from search_engine.reading import read_query
from search_engine.record import Record
from search_engine.scoring.candidates import Candidates
from search_engine.scoring.observation import observe
from search_engine.scoring.parameters import Parameters
from search_engine.scoring.ranking import Bench, Ranking, rank_with, score
from search_engine.scoring.shortlist import Effort, Shortlister
from search_engine.search import sources_of
from search_engine.spectrum import Spectrum
from search_engine.structure import describe, parse_smiles

T = TypeVar("T")
RIVALS = 16


class Question(NamedTuple):
    group: str  # the set that it is reported under
    spectra: list[Spectrum]
    answer: list[str]  # first blocks of InChIKeys
    from_library: bool = False  # the query is one of the library's own lists, which must not answer it


@dataclass(frozen=True)
class Case:
    group: str
    key: int  # equal for the queries of one compound, which must share a fold
    identities: NDArray[np.uint64]
    true: NDArray[np.bool_]
    benches: dict[Nucleus, Bench]

    def ranking(self, parameters: Parameters) -> Ranking:
        return Ranking(self.identities, self.benches, score(self.benches, parameters))

    def keep(self, wanted: NDArray[np.bool_], columns: dict[Nucleus, NDArray[np.bool_]] | None = None) -> "Case":
        """The same case in a library that has only some of the compounds, or only some of their lists."""
        kept = {n: np.append(wanted, True)[b.compound] & (columns or {}).get(n, True) for n, b in self.benches.items()}
        left = np.unique(np.concatenate([b.compound[kept[n]] for n, b in self.benches.items()]))
        benches = {
            nucleus: replace(
                bench,
                candidates=_candidate_columns(bench.candidates, kept[nucleus]),
                comparison=_columns(bench.comparison, kept[nucleus]),
                compound=np.searchsorted(left, bench.compound[kept[nucleus]]),
                mass=bench.mass[kept[nucleus]],
                name_length=bench.name_length[kept[nucleus]],
            )
            for nucleus, bench in self.benches.items()
        }
        return replace(self, identities=self.identities[left[:-1]], true=self.true[left[:-1]], benches=benches)


def _columns(table: T, kept: NDArray[np.bool_]) -> T:
    anything: Any = table
    return replace(anything, **{field.name: getattr(table, field.name)[..., kept] for field in fields(anything)})  # type: ignore[no-any-return]


def _candidate_columns(candidates: Candidates, kept: NDArray[np.bool_]) -> Candidates:
    last = _columns(replace(candidates, protons=candidates.protons.swapaxes(1, 2)), kept)
    return replace(last, protons=last.protons.swapaxes(1, 2))


def read_questions(path: Path) -> Iterator[Question]:
    for line in path.read_text().splitlines():
        query = json.loads(line)
        answer = [describe(parse_smiles(query["smiles"])).inchikey[:14]] if "smiles" in query else query["answer"]
        with suppress(InputError):  # a text without shifts
            asked = read_query(convert({key: query[key] for key in ("spectra", "text") if key in query}, Query))
            yield Question(path.stem, asked.spectra, answer)


def each_nucleus(question: Question) -> Iterator[Question]:
    for kind in ("13C", "1H"):
        if spectra := [spectrum for spectrum in question.spectra if spectrum.kind == kind]:
            yield Question(f"{question.group}-{kind}", spectra, question.answer)


def repeat_measurements(records: Sequence[Record], kind: str) -> Iterator[Question]:
    """One list of each compound that the library holds twice."""
    lists = defaultdict(list)
    for record in records:
        for spectrum in record.spectra:
            if record.structure and spectrum.kind == kind and not spectrum.predicted:
                lists[record.structure.inchikey].append(spectrum)
    for inchikey, (first, *others) in lists.items():
        if others and len(first.shifts) >= 3 and all(first.shifts != other.shifts for other in others):
            yield Question(f"repeat-{kind}", [Spectrum(first.kind, first.shifts)], [inchikey[:14]], True)


def make_case(question: Question, library: list[Segment], parameters: Parameters) -> Case:
    observation = observe(question.spectra)
    listers = [Shortlister(sources_of({"": library}, Filters()), each) for each in observation.nuclei.values()]
    ranking = rank_with(
        listers, Effort(8000, int(np.clip(60_000 / len(listers[0].aligner.observed.shift) ** 2, 100, 400))), parameters
    )
    assert ranking
    identities, benches, _ = ranking
    answers = np.array([text_hash(skeleton) >> STEREO_BITS for skeleton in question.answer], np.uint64)
    key = zlib.crc32(repr(question.answer or question.spectra).encode())
    true = np.isin(identities >> np.uint64(STEREO_BITS), answers)
    case = Case(question.group, key, identities, true, benches)
    if question.from_library:
        others = {nucleus: ~_is_copy(bench) for nucleus, bench in benches.items()}
        case = case.keep(np.ones_like(true), others)
    return case


def _is_copy(bench: Bench) -> NDArray[np.bool_]:
    copy = (np.abs(bench.comparison.difference).max(axis=0) < 1e-4) & (bench.comparison.partner >= 0).all(axis=0)
    copy[-1] = False
    return np.asarray(copy)


def trimmed(case: Case, parameters: Parameters) -> Case:
    """Only the right answer and its nearest rivals, which are all that the fit feels."""
    total = score(case.benches, parameters).total[:-1]
    return case.keep(case.true | (total >= np.sort(total)[-RIVALS:][0]))
