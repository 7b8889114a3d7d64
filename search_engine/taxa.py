"""The organisms that make a compound, and their higher taxa: names at any rank."""

import unicodedata
from collections.abc import Iterable

MAX_NAME_LENGTH = 500


def taxon_key(name: str) -> str:
    """The same however the name is typed."""
    return " ".join(unicodedata.normalize("NFKC", name).replace("_", " ").casefold().split())


def taxon_keys(name: str) -> set[str]:
    """What finds this name. “Mentha spicata L.” is also found by its species and its genus."""
    words = taxon_key(name).split()
    return {" ".join(part) for part in (words, words[:2], words[:1]) if part}


def tidy_taxa(names: Iterable[str]) -> list[str]:
    """Each name once, in the order given."""
    tidy: dict[str, str] = {}
    for name in names:
        if key := taxon_key(name):
            tidy.setdefault(key, " ".join(name.split()))
    return list(tidy.values())
