"""The rows of an editable peak table. A template's loop is too slow for the hundreds of peaks of a mixture."""

from functools import lru_cache

from django import template
from django.utils.html import format_html_join

from nmr.results.editing import Row
from nmr.results.wording import carbon_type

USUAL_TYPES = ("", "0", "1", "2", "3", "13", "02")

USE = '<input type="checkbox" name="use-{key}" aria-label="Use peak {number}"{checked}>'
PROTON = '<input type="text" name="proton-{key}" value="{proton}" aria-label="1H shift of peak {number}">'
SHIFT = '<input type="text" name="shift-{key}" value="{shift}" aria-label="Shift of peak {number}">'
TYPE = '<select name="hydrogens-{key}" aria-label="Type of peak {number}">{options}</select>'
ATOMS = '<input type="text" inputmode="numeric" name="atoms-{key}" value="{atoms}" aria-label="Atoms of peak {number}">'
CELLS = {"13C": (USE, SHIFT, TYPE, ATOMS), "1H": (USE, SHIFT, ATOMS), "HSQC": (USE, PROTON, SHIFT, TYPE, ATOMS)}

register = template.Library()


@register.simple_tag
def peak_rows(rows: list[Row], kind: str) -> str:
    cells = "".join(f"<td>{cell}</td>" for cell in CELLS[kind])
    return format_html_join("\n", f"<tr>{cells}</tr>", (_fields(row, number) for number, row in enumerate(rows, 1)))


def _fields(row: Row, number: int) -> dict[str, object]:
    typed = {"key": row.key, "proton": row.proton, "shift": row.shift, "atoms": row.atoms}
    return typed | {"number": number, "checked": " checked" * row.use, "options": _options(row.hydrogens)}


@lru_cache
def _options(chosen: str) -> str:
    rows = (
        (code, " selected" * (code == chosen), carbon_type(map(int, code)) or "Unknown")
        for code in dict.fromkeys((*USUAL_TYPES, chosen))
    )
    return format_html_join("", '<option value="{}"{}>{}</option>', rows)
