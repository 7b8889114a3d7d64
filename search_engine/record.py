"""A reference compound with its spectra."""

import msgspec

from search_engine.spectrum import Spectrum

FINGERPRINT_BITS = 1024


class Structure(msgspec.Struct, frozen=True):
    """What a search needs to know of a molecule, worked out once by `structure.describe`."""

    inchikey: str
    formula: str
    mass: float  # average molecular mass
    carbons: int
    carbon_sites: int  # carbons that differ by symmetry: the lines of a complete 13C list
    protons: int  # hydrogens on carbon
    proton_sites: int  # protonated carbons that differ by symmetry
    exchangeable_sites: int  # OH, NH and SH groups that differ by symmetry
    fingerprint: bytes  # substructure screen
    morgan: bytes = b""  # the fingerprint for similarity


class Record(msgspec.Struct, frozen=True, omit_defaults=True):
    id: str  # unique within a library
    spectra: list[Spectrum]
    name: str = ""
    smiles: str = ""  # `Spectrum.atoms` counts atoms in the order written here
    source: str = ""  # a citation or address for this record
    structure: Structure | None = None
    taxa: list[str] = []  # organisms that make it, and their higher taxa
