"""Build data/starter-predicted.jsonl.gz from the best-known organic compounds of the package `chemicals` (MIT).

    pip install ".[predict]" chemicals==1.5.2
    python -m scripts.famous_compounds

The more synonyms a compound has, the better known it is. Predicting them takes about half an hour on one core.
"""

import gzip
import re
from collections.abc import Iterable, Iterator
from importlib.resources import files
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import msgspec
from rdkit import Chem, rdBase
from tqdm import tqdm

from search_engine.prediction.parallel import predict_all
from search_engine.prediction.spectra import Outcome
from search_engine.record import Record

TARGET = Path(__file__).resolve().parent.parent / "data" / "starter-predicted.jsonl.gz"
COUNT = 10_600
ORGANIC = {"H", "B", "C", "N", "O", "F", "Si", "P", "S", "Cl", "Br", "I"}
MAX_HEAVY_ATOMS = 62
# Registry numbers, catalogue codes and inverted index names such as "benzene, dodecyl-".
UNREADABLE = re.compile(r"^\d+-\d\d-\d$|\d{3}|, |[$?_;<>]|\.\w+\.|\[(usan|inn|ban|jan)|^[a-z]{1,4}[ -]?\d+$", re.I)
LOCANT = re.compile(r"(?<![a-z])(?:[nldrsez](?='*[-,)])|(?<=\d)[hrsez](?=[-,)])|dl(?=-))")
# The package has many names in lower case only.
ACRONYM = re.compile(r"[a-z]{4,5}(?<!in|an|ol|il|al|on|un|ex|ox|am|ne|se)(?<!urea)(?<!led)|[^aeiouy]+")
PEPTIDE = re.compile(r"(\(R\)-)?(boc|fmoc|Z|h)-.*-oh")


class Compound(NamedTuple):
    cas: str
    name: str
    smiles: str
    inchikey: str
    synonyms: int


def listed() -> Iterator[Compound]:
    for table in sorted((files("chemicals") / "Identifiers").iterdir(), key=lambda table: table.name):
        if table.name.startswith("chemical identifiers"):
            for line in table.read_text(encoding="utf-8").splitlines():
                _, cas, _, _, smiles, _, inchikey, systematic, *names = line.split("\t")
                if name := next((name for name in [*names[:4], systematic] if is_readable(name)), None):
                    yield Compound(cas, LOCANT.sub(lambda found: found[0].upper(), name), smiles, inchikey, len(names))


def is_readable(name: str) -> bool:
    return 3 < len(name) <= 60 and not UNREADABLE.search(name)


def is_ordinary(smiles: str) -> bool:
    """One neutral organic molecule that would dissolve and give a spectrum."""
    with rdBase.BlockLogs():
        molecule = Chem.MolFromSmiles(smiles)
    if molecule is None or "." in smiles or Chem.GetFormalCharge(molecule):
        return False
    atoms = list(molecule.GetAtoms())
    plain = all(a.GetSymbol() in ORGANIC and not a.GetIsotope() and not a.GetNumRadicalElectrons() for a in atoms)
    return plain and len(atoms) <= MAX_HEAVY_ATOMS and sum(atom.GetAtomicNum() == 6 for atom in atoms) >= 2


def famous() -> Iterator[Compound]:
    seen: set[str] = set()
    for compound in sorted(listed(), key=lambda compound: -compound.synonyms):
        marks = {compound.cas, compound.inchikey, compound.name.lower()}
        if seen.isdisjoint(marks) and is_ordinary(compound.smiles):
            seen |= marks
            yield compound


def tidy(name: str) -> str:
    if PEPTIDE.fullmatch(name):
        return re.sub(r"\b(?!beta|cis|bromo)[a-z]", lambda letter: letter[0].upper(), name[:-2]) + "OH"
    return name.upper() if ACRONYM.fullmatch(name) else name


def write(compounds: list[Compound], outcomes: Iterable[Outcome]) -> None:
    """The best known first, whatever the order of the outcomes. A name that was cut short loses its compound."""
    spectra = {outcome.smiles: outcome.spectra for outcome in outcomes}
    records = [
        Record(each.cas, spectra[each.smiles], tidy(each.name), each.smiles)
        for each in compounds
        if spectra.get(each.smiles) and each.name.count("(") == each.name.count(")")
    ]
    TARGET.write_bytes(gzip.compress(msgspec.json.Encoder().encode_lines(records), mtime=0))
    print(f"{len(records):,} of {len(compounds):,} compounds")


if __name__ == "__main__":
    chosen = list(islice(famous(), COUNT))
    write(chosen, tqdm(predict_all(each.smiles for each in chosen), total=len(chosen)))
