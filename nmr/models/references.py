"""The reference database. The search index is derived from these rows.

`save` and `delete`, of rows and of query sets, tell the index what changed. `update` and `bulk_create` do not:
follow them with `Library.note_edits`.
"""

import uuid
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, ClassVar, Self, TypeVar
from urllib.parse import urlencode

import msgspec
from django.db import models, transaction
from django.db.models.functions import Left, Lower
from django.urls import reverse

from search_engine import spectrum as engine
from search_engine.record import Structure
from search_engine.references.doubts import doubts_about

OWN_LIBRARY = "lab"
MANY_EDITS = 500  # beyond this, an hourly job builds a new index file, which no search waits for
MAX_EDITS = 5000  # beyond this, patching the old file would cost each process a second for every further edit
STRUCTURE_FIELDS = Structure.__struct_fields__

RecordKey = tuple[int, str]  # library's primary key, record id
Deleted = tuple[int, dict[str, int]]


class VisibleLibraries(models.Manager["Library"]):
    def get_queryset(self) -> models.QuerySet["Library"]:
        return super().get_queryset().filter(staging=False)


class Library(models.Model):
    name = models.CharField(max_length=100, unique=True)
    source = models.TextField(blank=True, help_text="Where the data comes from.")
    licence = models.TextField(blank=True, help_text="Shown wherever this library's data is shown.")
    enabled = models.BooleanField(default=True, help_text="Only enabled libraries are searched.")
    # A flag of its own, so that deleting the group does not make the library public.
    private = models.BooleanField(default=False, help_text="Only its group and superusers see a private library.")
    group = models.ForeignKey(
        "auth.Group",
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="libraries",
        help_text="Choosing a group makes the library private to it.",
    )
    # Holds the records of an unfinished load, out of everyone's sight.
    staging = models.BooleanField(default=False, editable=False)
    # Counts changes, so that a result can say which state of the library it came from.
    version = models.PositiveIntegerField(default=0, editable=False)
    # Names the index file. Compounds changed since then are listed in `edited` and indexed on top of it.
    generation = models.UUIDField(default=uuid.uuid4, editable=False)
    edited = models.JSONField(default=list, editable=False)

    objects: ClassVar[VisibleLibraries] = VisibleLibraries()
    with_staging: ClassVar[models.Manager["Library"]] = models.Manager()

    class Meta:
        ordering = ["name"]
        verbose_name_plural = "libraries"

    def __str__(self) -> str:
        return self.name

    def save(self, **options: Any) -> None:
        self.private |= self.group_id is not None
        # A form opened before an edit must not write its older index state back.
        if not self._state.adding:
            options.setdefault("update_fields", ["name", "source", "licence", "enabled", "private", "group"])
        super().save(**options)

    def delete(self, *args: Any, **options: Any) -> Deleted:
        with transaction.atomic():
            discard(self.compounds.all())
            return super().delete(*args, **options)

    @property
    def size(self) -> int:
        return _compounds_in(self.pk, self.generation, self.version)

    def start_generation(self) -> None:
        """Retire the index file."""
        self._advance(generation=uuid.uuid4(), edited=[])

    @classmethod
    def note_edits(cls, keys: Iterable[RecordKey]) -> None:
        """Mark records as changed. Call this in the transaction that changes them."""
        by_library = defaultdict(set)
        for library_id, record_id in keys:
            by_library[library_id].add(record_id)
        for library in cls.objects.select_for_update().filter(pk__in=by_library).order_by("pk"):
            edited = by_library[library.pk].union(library.edited)
            if len(edited) > MAX_EDITS:
                library.start_generation()
            else:
                library._advance(edited=sorted(edited))

    def _advance(self, **state: object) -> None:
        Library.with_staging.filter(pk=self.pk).update(version=models.F("version") + 1, **state)


@lru_cache(maxsize=1000)
def _compounds_in(library_id: int, generation: uuid.UUID, version: int) -> int:
    """Counted once for each state of a library, as the home page shows it to every visitor."""
    return Compound.objects.filter(library=library_id).count()


Row = TypeVar("Row", bound="IndexedRow")


class IndexedRows(models.QuerySet[Row]):
    def record_keys(self) -> list[RecordKey]:
        return list(self.order_by().values_list(*self.model.KEY_FIELDS).distinct())

    def delete(self) -> Deleted:
        with transaction.atomic():
            self.touch()
            return super().delete()

    def touch(self) -> None:
        """Mark the compounds of these rows as changed."""
        Library.note_edits(self.record_keys())
        Compound.objects.filter(pk__in=self.values(self.model.COMPOUND_FIELD)).update(digest="")


class IndexedRow(models.Model):
    """A row that the search index holds a copy of."""

    KEY_FIELDS: ClassVar[tuple[str, str]]
    COMPOUND_FIELD: ClassVar[str]

    objects = IndexedRows.as_manager()

    class Meta:
        abstract = True

    def save(self, **options: Any) -> None:
        with transaction.atomic():
            self._touch()  # where it was: it may be moving to another id, compound or library
            super().save(**options)
            self._touch()

    def delete(self, *args: Any, **options: Any) -> Deleted:
        with transaction.atomic():
            self._touch()
            return super().delete(*args, **options)

    def _touch(self) -> None:
        if self.pk is not None:
            IndexedRows(type(self)).filter(pk=self.pk).touch()


class Compound(IndexedRow):
    KEY_FIELDS = ("library_id", "record_id")
    COMPOUND_FIELD = "pk"

    library = models.ForeignKey(Library, models.CASCADE, related_name="compounds", db_index=False)
    record_id = models.CharField(max_length=200, help_text="Unique within the library.")
    name = models.CharField(max_length=2000, blank=True)
    # Cut to what PostgreSQL can index. Finding a name reads that index, and none of the rows.
    folded_name = models.GeneratedField(
        expression=Lower(Left("name", 600)), output_field=models.TextField(), db_persist=True
    )
    smiles = models.CharField("SMILES", max_length=2000, blank=True)
    source = models.TextField(blank=True, help_text="A citation or address for this record.")
    taxa = models.JSONField(default=list, blank=True, editable=False)  # see `Record.taxa`
    # Of the text that this row was loaded from, so that loading it again costs nothing. Empty after an edit.
    digest = models.CharField(max_length=32, blank=True, editable=False, db_index=True)

    # `Structure`, worked out from the SMILES on saving, so that building an index needs no RDKit.
    inchikey = models.CharField("InChIKey", max_length=27, blank=True, editable=False, db_index=True)
    formula = models.CharField(max_length=200, blank=True, editable=False)
    mass = models.FloatField(null=True, editable=False)
    carbons = models.PositiveIntegerField(default=0, editable=False)
    carbon_sites = models.PositiveIntegerField(default=0, editable=False)
    protons = models.PositiveIntegerField(default=0, editable=False)
    proton_sites = models.PositiveIntegerField(default=0, editable=False)
    exchangeable_sites = models.PositiveIntegerField(default=0, editable=False)
    fingerprint = models.BinaryField(default=b"")
    morgan = models.BinaryField(default=b"")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["library", "record_id"], name="one_record_id_per_library")]
        indexes = [
            # With the id, or PostgreSQL would read the rows for it.
            models.Index(fields=["folded_name", "library", "id"], name="compound_names"),
            models.Index(fields=["formula"], name="compound_formulas"),
        ]

    def __str__(self) -> str:
        return self.name or self.record_id

    def save(self, **options: Any) -> None:
        from search_engine.structure import describe, parse_smiles

        self.set_structure(describe(parse_smiles(self.smiles)) if self.smiles else None)
        if options.get("update_fields"):
            options["update_fields"] = [*options["update_fields"], *STRUCTURE_FIELDS]
        super().save(**options)
        for spectrum in self.spectra.all():
            self.spectra.filter(pk=spectrum.pk).update(doubts=doubts_about(spectrum.to_engine(), self.formula))

    def get_absolute_url(self) -> str:
        return f"{reverse('compound')}?{self.address_query}"

    @property
    def address_query(self) -> str:
        return urlencode({"library": self.library.name, "id": self.record_id})

    def set_structure(self, structure: Structure | None) -> None:
        for name in STRUCTURE_FIELDS:
            default = self._meta.get_field(name).get_default  # type: ignore[union-attr]
            setattr(self, name, getattr(structure, name) if structure else default())


class Spectrum(IndexedRow):
    KEY_FIELDS = ("compound__library_id", "compound__record_id")
    COMPOUND_FIELD = "compound_id"

    compound = models.ForeignKey(Compound, models.CASCADE, related_name="spectra")
    kind = models.CharField(max_length=4, choices=[(kind, kind) for kind in engine.KINDS])
    solvent = models.CharField(max_length=200, blank=True)
    predicted = models.BooleanField(default=False, help_text="Predicted, not measured.")
    peaks = models.JSONField()  # the other fields of search_engine.spectrum.Spectrum
    doubts = models.TextField("why suspect", blank=True, editable=False)

    class Meta:
        verbose_name_plural = "spectra"
        indexes = [
            models.Index(fields=["compound"], condition=models.Q(doubts__gt=""), name="suspect_spectra"),
            models.Index(fields=["solvent", "id"], condition=models.Q(solvent__gt=""), name="spectrum_solvents"),
        ]

    def __str__(self) -> str:
        return "Predicted " * self.predicted + (f"{self.kind} in {self.solvent}" if self.solvent else self.kind)

    def save(self, **options: Any) -> None:
        self.doubts = doubts_about(self.to_engine(), self.compound.formula)
        if options.get("update_fields"):
            options["update_fields"] = [*options["update_fields"], "doubts"]
        super().save(**options)

    @classmethod
    def from_engine(cls, spectrum: engine.Spectrum, **fields: Any) -> Self:
        peaks = msgspec.to_builtins(spectrum)
        columns = {name: peaks.pop(name) for name in ("kind", "solvent", "predicted") if name in peaks}
        return cls(peaks=peaks, **columns, **fields)

    def to_engine(self) -> engine.Spectrum:
        return msgspec.convert(spectrum_fields(self.kind, self.solvent, self.predicted, self.peaks), engine.Spectrum)


class StarterLoad(models.Model):
    """Exists once the starter library has been loaded, so that a deleted starter stays deleted."""

    loaded = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Starter library loaded {self.loaded:%Y-%m-%d}"


def spectrum_fields(kind: str, solvent: str, predicted: bool, peaks: dict[str, Any]) -> dict[str, Any]:
    """A row's columns as the fields of the engine's Spectrum, without those that have their default."""
    stated = {name: value for name, value in (("solvent", solvent), ("predicted", predicted)) if value}
    return {"kind": kind, **peaks, **stated}


def count_of(rows: models.QuerySet[Compound]) -> models.Subquery:
    """For `annotate`. Several times quicker than `Count`, which joins the tables."""
    count = models.Func("pk", function="COUNT", output_field=models.IntegerField())
    return models.Subquery(rows.order_by().values(count=count))


def only_predicted(compounds: Iterable[Compound]) -> set[int]:
    """The keys of those that have spectra, but no measured one."""
    kinds = set(Spectrum.objects.filter(compound__in=compounds).values_list("compound", "predicted"))
    return {key for key, _ in kinds if (key, False) not in kinds}


def discard(compounds: models.QuerySet[Compound]) -> None:
    """Delete compounds in two statements, however many they are. The index is not told."""
    spectra = Spectrum.objects.filter(compound__in=compounds.values("pk"))
    for rows in (spectra, compounds):
        rows._raw_delete(rows.db)  # `delete` would first read every row into memory
