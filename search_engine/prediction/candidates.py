"""“Which of these is it?”: ranking the structures that a chemist proposes by their predicted spectra."""

import time
from typing import NamedTuple

from msgspec.structs import asdict, replace
from rdkit import Chem, rdBase

from search_engine.answer import Answer, CandidateHit, FailedCandidate, Hit
from search_engine.errors import InputError
from search_engine.index import build_segment
from search_engine.prediction import CANDIDATES, check_installed
from search_engine.prediction.spectra import Outcome, try_predicting
from search_engine.prediction.structures import split_name
from search_engine.query import Filters, Query
from search_engine.record import Record
from search_engine.search import search
from search_engine.spectrum import Spectrum
from search_engine.structure import describe, parse_smiles

WORTH_KEEPING = 0.0  # nats
OUT_OF_TIME = "The time for this search ran out. Try it again with fewer candidates."
NOT_RULED_OUT = (
    "Hit 1 fits better than chance, so it is not ruled out: stray or missing peaks, or a poor prediction, can spoil "
    "the fit of the right structure."
)
SAME_SKELETON = (
    "Hit 1 has a stereoisomer or tautomer among the candidates. Predicted shifts are too rough to choose between those."
)


class Candidate(NamedTuple):
    id: str  # its place in the list, from 1
    name: str
    smiles: str


def read_candidates(query: Query) -> list[Candidate]:
    """The candidates, or InputError if the query cannot be answered. Predicts nothing."""
    check_installed()
    if query.libraries or query.filters != Filters() or query.mode == "mixture":
        raise InputError("Candidates are ranked on their own. Leave out the libraries, filters and mixture mode.")
    distinct: dict[str, Candidate] = {}
    for number, line in enumerate(query.candidates, 1):
        smiles, name = split_name(line)
        try:
            canonical = Chem.MolToSmiles(parse_smiles(smiles))
        except InputError as error:
            raise InputError(f"Candidate {number}: {error}") from error
        if canonical in distinct:
            raise InputError(f"Candidates {distinct[canonical].id} and {number} are the same structure. Remove one.")
        if _is_structure(name):
            raise InputError(f"Candidate {number} holds two structures. Give each on a line of its own.")
        distinct[canonical] = Candidate(str(number), name or f"Candidate {number}", smiles)
    return list(distinct.values())


def _is_structure(name: str) -> bool:
    """Short labels, such as “B”, are valid SMILES by chance."""
    with rdBase.BlockLogs():
        return len(name) > 3 and Chem.MolFromSmiles(split_name(name)[0]) is not None and " " not in name[:4]


def rank_candidates(query: Query, seconds: float) -> Answer:
    """Rank `query.candidates` against `query.spectra`. No prediction is started after `seconds`."""
    deadline, predicted, failed = time.monotonic() + seconds, {}, []
    for candidate in read_candidates(query):
        late = time.monotonic() > deadline
        outcome = Outcome(candidate.smiles, error=OUT_OF_TIME) if late else try_predicting(candidate.smiles)
        if outcome.error:
            failed.append(FailedCandidate(*candidate, outcome.error))
        else:
            predicted[candidate] = outcome.spectra
    if not predicted:
        raise InputError(" ".join(["No candidate could be predicted.", *(f"{x.name}: {x.error}" for x in failed)]))
    return rank_predicted(query, predicted, failed)


def rank_predicted(query: Query, predicted: dict[Candidate, list[Spectrum]], failed: list[FailedCandidate]) -> Answer:
    segment = build_segment(_record(*each) for each in predicted.items())
    answer = search(replace(query, limit=len(predicted)), {CANDIDATES: [segment]})
    by_id = {candidate.id: candidate for candidate in predicted}
    hits: list[Hit] = [_hit(hit, by_id[hit.id], predicted[by_id[hit.id]]) for hit in answer.hits]
    unranked = [candidate for candidate in predicted if all(hit.id != candidate.id for hit in hits)]
    failed = [
        *failed,
        *(FailedCandidate(*each, "It would give no peak in this kind of spectrum.") for each in unranked),
    ]
    doubts = [f"{each.name} was not ranked. {each.error}" for each in failed]
    rivalled = any(hit.inchikey and hit.inchikey[:14] == hits[0].inchikey[:14] for hit in hits[1:])
    if rivalled and answer.verdict != "none":
        doubts.append(SAME_SKELETON)
    # The right one may be the candidate that failed, or the other isomer.
    verdict = "possible" if doubts and answer.verdict == "match" else answer.verdict
    # A library's best hit is the luckiest of thousands. One of a few proposals needs far less to stay in the running.
    if verdict == "none" and hits and hits[0].evidence[0].log_likelihood_ratio > WORTH_KEEPING:
        verdict, doubts = "possible", [*doubts, NOT_RULED_OUT]
    return replace(answer, verdict=verdict, hits=hits, notes=doubts + answer.notes, failed_candidates=failed)


def _record(candidate: Candidate, spectra: list[Spectrum]) -> Record:
    """With no name, as the score favours short ones, and a key of its own, as tautomers share an InChIKey."""
    structure = describe(parse_smiles(candidate.smiles))
    key = f"{structure.inchikey} {candidate.id}" if structure.inchikey else ""
    return Record(candidate.id, spectra, smiles=candidate.smiles, structure=replace(structure, inchikey=key))


def _hit(hit: Hit, candidate: Candidate, spectra: list[Spectrum]) -> CandidateHit:
    named = replace(hit, name=candidate.name, inchikey=hit.inchikey.partition(" ")[0])
    return CandidateHit(**asdict(named), spectra=spectra)
