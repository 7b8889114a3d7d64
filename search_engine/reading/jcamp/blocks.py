"""Splits a JCAMP-DX file into blocks of labelled records (McDonald and Wilks, Appl. Spectrosc. 1988, 42, 151)."""

import math
import re
from dataclasses import dataclass, field

from search_engine.errors import InputError

MAX_RECORDS = 200_000
MAX_BLOCKS = 200
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


@dataclass
class Block:
    """Labels are in capitals, without spaces, dashes or underscores. A label may come several times."""

    records: dict[str, list[str]] = field(default_factory=dict)
    pages: list["Block"] = field(default_factory=list)  # of an NTUPLES table
    ended: bool = False

    def text(self, *labels: str) -> str:
        """The first value under the first of the labels that has one."""
        values = (self.records[label][0].strip("<> \t\n") for label in labels if label in self.records)
        return next(filter(None, values), "")

    def number(self, *labels: str) -> float | None:
        numbers = (number_in(self.text(label)) for label in labels)
        return next((number for number in numbers if number is not None), None)

    def fields(self, label: str) -> list[str]:
        return [entry.strip() for entry in self.text(label)[:2000].strip("()").split(",")]

    def column(self, label: str, symbol: str) -> str:
        """What an NTUPLES header says about one variable."""
        return dict(zip(map(str.upper, self.fields("SYMBOL")), self.fields(label), strict=False)).get(symbol, "")


def number_in(text: str) -> float | None:
    """The number that the text starts with, if it is of a size that a spectrum can hold."""
    match = _NUMBER.match(text.strip()[:60].replace(",", "."))
    return float(match[0]) if match and math.fabs(float(match[0])) < 1e100 else None


def split_blocks(text: str) -> list[Block]:
    """Every block, nested or not, in the order of its title."""
    blocks: list[Block] = []
    unfinished: list[Block] = []
    page = None
    for label, value in _records(text):
        if label == "END":
            if unfinished:
                unfinished.pop().ended = True
            page = None
            continue
        if label == "TITLE" or not unfinished:
            blocks.append(Block())
            unfinished.append(blocks[-1])
            page = None
        if len(blocks) > MAX_BLOCKS:
            raise InputError(f"The JCAMP-DX file has more than {MAX_BLOCKS} blocks. Export one spectrum to a file.")
        if label == "PAGE":
            page = Block()
            unfinished[-1].pages.append(page)
        elif label == "ENDNTUPLES":
            page = None
        (page or unfinished[-1]).records.setdefault(label, []).append(value)
    return blocks


def _records(text: str) -> list[tuple[str, str]]:
    text = re.sub(r"\$\$.*", "", "\n" + text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n"))
    records = re.split(r"\n[ \t]*##", text, maxsplit=MAX_RECORDS + 1)[1:]
    if len(records) > MAX_RECORDS:
        raise InputError(f"The JCAMP-DX file has more than {MAX_RECORDS:,} records. Export one spectrum to a file.")
    pairs = (record.partition("=") for record in records)
    return [(re.sub(r"[\s_/-]", "", label[:80]).upper(), value) for label, _, value in pairs]
