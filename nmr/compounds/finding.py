"""One page of the compounds that answer a request."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from django.db.models import Case, Q, QuerySet, Value, When
from django.db.models.functions import Length, Lower

from nmr.compounds.indexes import segments_of
from nmr.models import Compound, Library
from nmr.narrowing import check_substructure, read_formula
from search_engine.errors import InputError
from search_engine.formula import atom_counts, hill_formula
from search_engine.query import Filters

if TYPE_CHECKING:
    from search_engine.browsing import Found

INCHIKEY = re.compile(r"(?:INCHIKEY=)?([A-Z]{14}(?:-[A-Z]{0,10}(?:-[A-Z]?)?)?)")
CHARGES = ["", *(f"{sign}{size}" for sign in "+-" for size in ("", *range(2, 10)))]


@dataclass
class Page:
    by: str
    compounds: list[Compound]
    next: int | None  # the `start` of the next page
    total: int | None  # None while some candidates for a substructure are unchecked
    candidates: int | None = None
    similarities: Sequence[float | None] = ()


def find(libraries: list[Library], text: str, by: str, start: int, limit: int) -> Page:
    """With no `by`, the text is an InChIKey or formula if it looks like one and finds something, and else a name."""
    if not text:
        return _all(libraries, by or "name", start, limit)
    if by in ("substructure", "similarity"):
        return _by_structure(libraries, text, by, start, limit)
    if not by and (likely := _likely_kind(text)):
        page = _by_text(libraries, text, likely, start, limit)
        if page.total:
            return page
    return _by_text(libraries, text, by or "name", start, limit)


def _all(libraries: list[Library], by: str, start: int, limit: int) -> Page:
    compounds: list[Compound] = []
    total, end = 0, start + limit
    for library in sorted(libraries, key=lambda library: library.pk):
        if start - library.size < total < end:
            # The ids first, so that the earlier pages are skipped in the index, and none of their rows is read.
            ids = library.compounds.order_by("record_id").values("record_id")[max(start - total, 0) : end - total]
            compounds += library.compounds.filter(record_id__in=ids).order_by("record_id")
        total += library.size
    return Page(by, compounds, end if end < total else None, total)


def _likely_kind(text: str) -> str:
    if INCHIKEY.fullmatch(text.upper()):
        return "inchikey"
    try:
        _with_formula(text)
    except InputError:
        return ""
    # “urea” and “caffeine” can be spelt in element symbols too.
    return "formula" if any(letter.isdigit() for letter in text) or text[1:] != text[1:].lower() else ""


def _by_text(libraries: list[Library], text: str, by: str, start: int, limit: int) -> Page:
    first, rows = _matches([library.pk for library in libraries], text, by)
    total, end = len(first) + rows.count(), start + limit
    rest = rows.values_list("pk", flat=True)[max(start - len(first), 0) : max(end - len(first), 0)]
    chosen = [*first[start:end], *rest] if start < total else []
    found = Compound.objects.select_related("library").in_bulk(chosen)
    return Page(by, [found[pk] for pk in chosen if pk in found], end if end < total else None, total)


def _matches(libraries: list[int], text: str, by: str) -> tuple[list[int], QuerySet[Compound]]:
    """The keys of compounds that have the text as their record id, and the other matches in order."""
    # Exclusion, because to SQLite a list of libraries looks like the better index.
    rows = Compound.objects.exclude(library__in=list(Library.with_staging.exclude(pk__in=libraries)))
    if by != "name":
        condition = _with_formula(text) if by == "formula" else _with_inchikey(text)
        return [], rows.filter(condition).order_by("inchikey", "pk")
    # Asked apart, so that the names are both found and sorted in their index, and no row is read.
    first = sorted(Compound.objects.filter(library__in=libraries, record_id=text).values_list("pk", flat=True))
    begins = Case(When(folded_name__startswith=Lower(Value(text)), then=0), default=1)
    return first, rows.filter(_with_name(text)).exclude(pk__in=first).order_by(begins, Length("folded_name"), "pk")


def keys_matching(word: str) -> QuerySet[Compound, Any]:
    """Of compounds in any library, by name, record id, formula or the start of the InChIKey. Each has an index."""
    libraries = Library.with_staging.values("pk")
    ways = [Q(library__in=libraries, record_id__in={word, word.upper(), word.lower()}), _key_begins(word.upper())]
    with suppress(InputError):
        ways.append(_with_formula(word))
    named, *others = (Compound.objects.filter(way).values("pk") for way in (_with_name(word), *ways))
    return named.union(*others, all=True)


def _with_name(text: str) -> Q:
    return Q(folded_name__gt="", folded_name__contains=Lower(Value(text)))  # as the database folded the names


def _with_formula(text: str) -> Q:
    """A formula with no charge also finds its ions."""
    formula = Filters(formula=read_formula(text)).formula
    hill, charge = hill_formula(atom_counts(formula)), re.search(r"([+-])1?([2-9]?)$", formula)
    return Q(formula__in=[hill + each for each in ([charge[1] + charge[2]] if charge else CHARGES)])


def _with_inchikey(text: str) -> Q:
    if not (key := INCHIKEY.fullmatch(text.upper())):
        raise InputError("Give a whole InChIKey, like RYYVLZVUVIJVGH-UHFFFAOYSA-N, or its first 14 letters.")
    return _key_begins(key[1])


def _key_begins(start: str) -> Q:
    skeleton = start[:14]
    return Q(inchikey__range=(skeleton, skeleton + "Z" * 27), inchikey__startswith=start)  # a range uses the index


def _by_structure(libraries: list[Library], text: str, by: str, start: int, limit: int) -> Page:
    from search_engine.browsing import containing, similar  # RDKit is slow to load

    if by == "substructure":
        check_substructure(text)
    elif len(text.split()) > 1:  # RDKit would take the rest for a name
        raise InputError(f"The SMILES “{text}” holds a space.")
    owned = [(library, segment) for library in libraries for segment in segments_of(library)]
    owners, segments = [library for library, _ in owned], [segment for _, segment in owned]
    if by == "substructure":
        found, end, candidates = containing(segments, text, start, limit)
        total = len(found) if not start and end == candidates else None
        return Page(by, [row for row, _ in _rows(found, owners)], end if end < candidates else None, total, candidates)
    found = similar(segments, text)
    rows = _rows(found[start : start + limit], owners)
    following = start + limit if start + limit < len(found) else None
    return Page(by, [row for row, _ in rows], following, len(found), similarities=[each for _, each in rows])


def _rows(found: list["Found"], owners: list[Library]) -> list[tuple[Compound, float | None]]:
    rows = Compound.objects.filter(library__in=owners, record_id__in=[each.label.id for each in found])
    by_key = {(row.library_id, row.record_id): row for row in rows.select_related("library")}
    keyed = [((owners[each.segment].pk, each.label.id), each.similarity) for each in found]
    return [(by_key[key], similarity) for key, similarity in keyed if key in by_key]
