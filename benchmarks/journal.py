"""Check what is read from journal texts against their structures.

    python -m benchmarks.journal ../shared/data/queries/journal.jsonl [--outliers]

Each line of the file has `id`, `text` and `smiles`. Authors' own errors count as misfits.
"""

import argparse
import json
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from rdkit import Chem

from search_engine.errors import InputError
from search_engine.reading.journal import looks_like_journal, read_journal
from search_engine.spectrum import Spectrum, hydrogen_options
from search_engine.structure import describe, parse_smiles

Check = tuple[str, bool, str]  # what was checked, whether it held, and the figures


def carbon_checks(spectrum: Spectrum, molecule: Chem.Mol) -> Iterator[Check]:
    structure, lines = describe(molecule), len(set(spectrum.shifts))
    sites, listed = structure.carbon_sites, len(spectrum.shifts)
    figures = f"{lines} lines, {sites} distinct carbons of {structure.carbons}"
    yield "13C lines equal the distinct carbons", sites in (lines, listed), ""
    yield "13C lines within 2 of the distinct carbons", lines - 2 <= sites <= listed + 2, figures
    yield "13C lines no more than all carbons", lines <= structure.carbons, figures
    if spectrum.counts:
        stated = sum(count or 1 for count in spectrum.counts)
        yield "13C counts no more than all carbons", stated <= structure.carbons, f"{stated} of {structure.carbons}"
    if spectrum.hydrogens:
        present = Counter(atom.GetTotalNumHs() for atom in molecule.GetAtoms() if atom.GetAtomicNum() == 6)
        read = Counter(options[0] for each in spectrum.hydrogens if len(options := hydrogen_options(each)) == 1)
        yield "13C types all in the structure", read <= present, f"too many with n hydrogens: {dict(read - present)}"


def proton_checks(spectrum: Spectrum, molecule: Chem.Mol) -> Iterator[Check]:
    counts = spectrum.counts or [None]
    yield "1H signals all have integrals", all(counts), f"{spectrum.counts}"
    if all(counts):
        total = sum(filter(None, counts))
        on_carbon, every = describe(molecule).protons, Chem.AddHs(molecule).GetNumAtoms() - molecule.GetNumHeavyAtoms()
        yield "1H integrals fit (OH and NH optional)", on_carbon <= total <= every, f"{total} of {on_carbon}-{every}"


def checks(text: str, smiles: str) -> Iterator[Check]:
    yield "recognised as journal text", looks_like_journal(text), ""
    try:
        spectra = [part for part in read_journal(text) if isinstance(part, Spectrum)]
        yield "read", True, ""
    except InputError as error:
        yield "read", False, str(error)
        return
    try:
        molecule = parse_smiles(smiles)
    except InputError:
        return
    for spectrum in spectra:
        yield from (carbon_checks if spectrum.kind == "13C" else proton_checks)(spectrum, molecule)


def seconds_to_read(texts: list[str]) -> float:
    start = time.process_time()
    for text in texts:
        try:
            read_journal(text)
        except InputError:
            continue
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("texts", type=Path)
    parser.add_argument("--outliers", action="store_true", help="list the texts that fail a check")
    arguments = parser.parse_args()
    rows = [json.loads(line) for line in arguments.texts.read_text(encoding="utf-8").splitlines()]
    tried: Counter[str] = Counter()
    held: Counter[str] = Counter()
    for row in rows:
        for name, holds, figures in checks(row["text"], row["smiles"]):
            tried[name] += 1
            held[name] += holds
            if arguments.outliers and figures and not holds:
                print(f"{row['id']}\t{name}\t{figures}")
    for name, total in tried.items():
        print(f"{name:45} {held[name]:4} of {total:4}  {held[name] / total:6.1%}")
    print(f"{1000 * seconds_to_read([row['text'] for row in rows]) / len(rows):.1f} ms a text")


if __name__ == "__main__":
    main()
