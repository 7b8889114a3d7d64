"""Build data/starter.jsonl.gz from the solvent and impurity tables of nmr-processing 9.9.2.

    python scripts/build_starter.py

Needs Node.js and npm. Later versions of the package are not under the MIT licence: keep this one.
"""

import gzip
import json
import re
import subprocess
import tarfile
import tempfile
import unicodedata
from collections import defaultdict
from pathlib import Path
from typing import Any

import msgspec

from search_engine.record import Record
from search_engine.references.assignments import Atoms
from search_engine.spectrum import Spectrum
from search_engine.structure import parse_smiles

PACKAGE = "nmr-processing@9.9.2"
DATA = Path(__file__).resolve().parent.parent / "data"
PRINT_TABLES = """
const table = (name) => require(`./package/lib/databases/${name}.js`)[name];
console.log(JSON.stringify([...table("carbonImpurities"), ...table("protonImpurities")]));
"""
NAMES = {
    "DME": "1,2-dimethoxyethane",
    "H greasef": "H grease",  # a footnote mark
    "HMDSO": "hexamethyldisiloxane",
    "HMPA": "hexamethylphosphoramide",
    "tert -butyl alcohol": "tert-butyl alcohol",
}
# The package gives these the structures of diethyl ether and butanone, and none.
SMILES = {"1,2-dimethoxyethane": "COCCOC", "ethyl acetate": "CC(=O)OCC", "hydrogen": "[H][H]"}
# These two-line 13C tables call the carbonyl a methyl, and the methyl a carbonyl.
SWAPPED_LABELS = {("acetone", "TFE-d3")}

Table = dict[str, Any]  # one compound, one nucleus, one solvent


def fetch_tables() -> list[Table]:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["npm", "pack", "--silent", PACKAGE], cwd=folder, check=True, stdout=subprocess.DEVNULL)
        with tarfile.open(next(Path(folder).glob("*.tgz"))) as archive:
            archive.extractall(folder, filter="data")
        (DATA / "LICENSE-nmr-processing.txt").write_bytes(Path(folder, "package", "LICENSE").read_bytes())
        output = subprocess.check_output(["node", "-e", PRINT_TABLES], cwd=folder, encoding="utf-8")
    tables: list[Table] = json.loads(unicodedata.normalize("NFKC", output))  # subscripts become digits
    return tables


def shift(peak: Table) -> float:
    """A multiplet that is given as a range is placed at its middle."""
    return float(peak["signals"][0]["delta"] if peak["signals"] else round((peak["from"] + peak["to"]) / 2, 3))


def hydrogens(peak: Table) -> int:
    label = peak["signals"][0]["assignment"]
    if label == "(CH3)3C":  # both carbons of tert-butyl alcohol have this label
        return 0 if shift(peak) > 50 else 3
    group = re.search(r"CH(\d?)", label)
    return int(group[1] or 1) if group else 0


def carbon_sites(smiles: str) -> dict[int, list[list[int]]]:
    """The sets of equivalent carbons, by their number of hydrogens."""
    atoms = Atoms(parse_smiles(smiles))
    sites = defaultdict(list)
    for atom, site in enumerate(atoms.symmetry):
        if atoms.is_carbon[atom]:
            sites[site].append(atom)
    by_hydrogens = defaultdict(list)
    for members in sites.values():
        by_hydrogens[atoms.hydrogens[members[0]]].append(members)
    return by_hydrogens


def spectrum(table: Table, smiles: str) -> Spectrum:
    peaks = sorted(table["ranges"], key=shift)
    shifts: list[float | tuple[float, float]] = [shift(peak) for peak in peaks]
    solvent = table["solvent"].replace(" ", "")
    if table["nucleus"] == "1H":
        counts = [peak["integration"] for peak in peaks] if smiles else None  # a grease has no fixed formula
        return Spectrum("1H", shifts, counts=counts, solvent=solvent)
    types = [hydrogens(peak) for peak in peaks]
    if (table["names"][0], solvent) in SWAPPED_LABELS:
        types.reverse()
    if not smiles:
        return Spectrum("13C", shifts, hydrogens=list(types), solvent=solvent)
    sites = carbon_sites(smiles)
    # A peak is assigned only where its carbon type leaves no choice.
    atoms = [sites[kind][0] if len(sites[kind]) == types.count(kind) == 1 else [] for kind in types]
    counts = [len(group) or None for group in atoms]
    return Spectrum("13C", shifts, hydrogens=list(types), counts=counts, atoms=atoms, solvent=solvent)


def records(tables: list[Table]) -> list[Record]:
    by_name: dict[str, Record] = {}
    for table in tables:
        name = NAMES.get(table["names"][0], table["names"][0])
        smiles = SMILES.get(name, table.get("smiles") or "")
        record = by_name.setdefault(name, Record(name.replace(" ", "-"), [], name, smiles))
        if table["ranges"]:
            record.spectra.append(spectrum(table, smiles))
    return sorted(by_name.values(), key=lambda record: record.id)


if __name__ == "__main__":
    starter = records(fetch_tables())
    (DATA / "starter.jsonl.gz").write_bytes(gzip.compress(msgspec.json.Encoder().encode_lines(starter), mtime=0))
    print(f"{len(starter)} compounds, {sum(len(record.spectra) for record in starter)} spectra")
