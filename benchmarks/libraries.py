"""Libraries and queries for timing. Perturbed copies stand in for compounds that nobody has measured."""

import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from search_engine.record import Record
from search_engine.spectrum import Spectrum

ANALOGUE = 1.5  # ppm of 13C between a copy and its original
REMEASURED = 0.2
PROTON_SCALE = 0.07  # 1H ppm for each 13C ppm


def perturbed(spectra: Sequence[Spectrum], spread: float, offset: float, chance: random.Random) -> list[Spectrum]:
    """A shift moves by the same amount in each of a compound's spectra."""
    moves: dict[tuple[float, float], float] = {}

    def move(shift: float, scale: float) -> float:
        if (shift, scale) not in moves:
            moves[shift, scale] = round(shift + scale * chance.gauss(offset, spread), 3)
        return moves[shift, scale]

    def moved(spectrum: Spectrum) -> Spectrum:
        carbons = [move(shift, 1) for shift in spectrum.carbon_shifts]
        protons = [move(shift, PROTON_SCALE) for shift in spectrum.proton_shifts]
        pairs = list(zip(protons, carbons, strict=False))
        return replace(spectrum, shifts=[*(pairs or carbons or protons)])

    return [moved(spectrum) for spectrum in spectra]


def grown(records: Sequence[Record], carbon_spectra: int) -> Iterator[Record]:
    """The records, then copies of them all, until there are that many 13C spectra."""
    chance, copy = random.Random(0), 0
    while True:
        for record in records:
            if carbon_spectra <= 0:
                return
            carbon_spectra -= sum(spectrum.kind == "13C" for spectrum in record.spectra)
            yield _copy(record, copy, chance) if copy else record
        copy += 1


def _copy(record: Record, number: int, chance: random.Random) -> Record:
    structure = record.structure
    if structure:
        structure = replace(structure, inchikey=f"{number:04}{structure.inchikey[4:]}")
    spectra = perturbed(record.spectra, ANALOGUE, 0.0, chance)
    return replace(record, id=f"{record.id}-{number}", spectra=spectra, structure=structure)


class Sample(NamedTuple):
    record: Record
    spectra: dict[str, Spectrum]  # by kind


def samples(records: Sequence[Record], lines: int, count: int, joint: bool = False) -> list[Sample]:
    """Compounds with about that many 13C lines. Every other one is moved so far that it is only an analogue."""
    chance, wanted = random.Random(lines), {"13C", "1H", "HSQC"} if joint else {"13C"}
    pool = [Sample(record, {spectrum.kind: spectrum for spectrum in record.spectra}) for record in records]
    pool = [each for each in pool if wanted <= each.spectra.keys()]
    pool = [each for each in pool if abs(len(each.spectra["13C"].shifts) - lines) <= lines // 8]
    found = []
    for position, (record, spectra) in enumerate(chance.choices(pool, k=count)):
        moved = perturbed(list(spectra.values()), ANALOGUE if position % 2 else REMEASURED, 0.3, chance)
        found.append(Sample(record, {each.kind: Spectrum(each.kind, each.shifts) for each in moved}))
    return found
