"""Rules for the free text of a record."""

import re

from search_engine.errors import InputError

_UNSTATED = {"", "-", "?", "n/a", "na", "not reported", "null", "unknown", "unreported", "unspecified"}
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def stated_solvent(text: str | None) -> str | None:
    solvent = (text or "").strip()
    return None if solvent.lower() in _UNSTATED else solvent


def check_text(label: str, text: str, limit: int) -> None:
    if len(text) > limit:
        raise InputError(f"The {label} has {len(text):,} characters; the limit is {limit:,}.")
    if _UNSTORABLE.search(text):
        raise InputError(f"The {label} is not UTF-8 text, or holds a null character.")
