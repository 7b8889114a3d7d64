"""Libraries and queries for timing. Perturbed copies stand in for compounds that nobody has measured."""

import random
from collections.abc import Iterator, Sequence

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


def samples(records: Sequence[Record], lines: int, count: int, joint: bool = False) -> list[dict[str, Spectrum]]:
    """Spectra by kind of compounds with about that many 13C lines. Every other one is not in the library."""
    chance = random.Random(lines)
    wanted = {"13C", "1H", "HSQC"} if joint else {"13C"}
    usable = [{spectrum.kind: spectrum for spectrum in record.spectra} for record in records]
    usable = [each for each in usable if wanted <= each.keys()]
    chance.shuffle(usable)
    usable.sort(key=lambda each: abs(len(each["13C"].shifts) - lines))
    found = []
    for position, each in enumerate(usable[:count]):
        spectra = perturbed(list(each.values()), ANALOGUE if position % 2 else REMEASURED, 0.3, chance)
        found.append({str(spectrum.kind): Spectrum(spectrum.kind, spectrum.shifts) for spectrum in spectra})
    return found
