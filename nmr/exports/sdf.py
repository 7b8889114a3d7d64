"""SD files: a record for each row, with the row's cells as data fields."""

import re
from collections.abc import Sequence

from nmr.exports.rows import Row, hit_rows
from nmr.results.replies import Reply
from search_engine.printable import printable

MAX_TITLE = 80


def as_sdf(replies: Sequence[Reply]) -> bytes:
    return "".join(_record(row) for reply in replies for row in hit_rows(reply)).encode()


def _record(row: Row) -> str:
    from rdkit import Chem  # slow to load

    from search_engine.structure import parse_smiles

    molecule = parse_smiles(str(row["SMILES"])) if row["SMILES"] else Chem.Mol()
    molecule.SetProp("_Name", _one_line(row["Name"] or row["Record"] or "")[:MAX_TITLE])
    fields = (f">  <{_field_name(name)}>\n{text}\n\n" for name, cell in row.items() if (text := _one_line(cell)))
    return f"{Chem.MolToMolBlock(molecule)}{''.join(fields)}$$$$\n"


def _field_name(column: str) -> str:
    """The format allows only letters, digits and underscores, starting with a letter."""
    return re.sub(r"\W+", "_", column.replace("13C", "C13").replace("1H", "H1")).strip("_").upper()


def _one_line(cell: object) -> str:
    """Text that can neither end a record, a field or a structure, nor begin one."""
    text = " ".join(printable("" if cell is None else str(cell)).split())
    text = re.sub(r"\${4,}", lambda run: " ".join(run[0]), text)
    return f"'{text}" if text.startswith((">", "$")) else text
