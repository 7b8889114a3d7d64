"""Synthetic libraries. No shift here was measured: they are made up, to exercise one behaviour at a time."""

import random

from search_engine.index import build_segment
from search_engine.query import Query
from search_engine.record import Record
from search_engine.search import search
from search_engine.spectrum import Spectrum
from search_engine.structure import describe, parse_smiles


def carbon(shifts, **more):
    return Spectrum("13C", list(shifts), **more)


def proton(shifts, **more):
    return Spectrum("1H", list(shifts), **more)


def hsqc(protons, carbons, **more):
    return Spectrum("HSQC", list(zip(protons, carbons, strict=True)), **more)


def record(id, *spectra, smiles="", name=""):
    structure = describe(parse_smiles(smiles)) if smiles else None
    return Record(id, list(spectra), name, smiles, structure=structure)


def moved(shifts, offset=0.0, scatter=0.0, seed=0):
    dice = random.Random(seed)
    return [round(shift + offset + dice.gauss(0, scatter), 3) for shift in shifts]


def random_shifts(dice, count, low=10, high=200):
    return sorted(round(dice.uniform(low, high), 3) for _ in range(count))


def crowd(count, seed=0):
    """Unrelated compounds, each with a 13C list and every second one with a 1H list too."""
    dice = random.Random(seed)
    return [
        record(
            f"random {number}",
            carbon(random_shifts(dice, dice.randint(3, 20))),
            *[proton(random_shifts(dice, dice.randint(2, 9), 0.7, 9))] * (number % 2),
        )
        for number in range(count)
    ]


CROWD = build_segment(crowd(200))


def ask(spectra, records, among=(CROWD,), **options):
    return search(Query(list(spectra), **options), {"synthetic": [build_segment(records), *among]})


def ids(answer):
    return [hit.id for hit in answer.hits]
