"""Loading a library of spectra predicted from structures."""

import hashlib
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from pathlib import Path

import msgspec
from django.contrib.auth.models import Group
from filelock import FileLock
from tqdm import tqdm

from nmr.models import Compound
from nmr.references.index_files import home_folder
from nmr.references.loading import Load, Tally
from nmr.references.records import stored_records
from nmr.references.sources import check_name, credit_for
from nmr.references.staging import publish, staging_library
from search_engine.errors import InputError
from search_engine.prediction import PREDICTED_BY
from search_engine.prediction.parallel import predict_all
from search_engine.prediction.spectra import Outcome
from search_engine.prediction.structures import Listed, read_structures
from search_engine.record import Record


def load_predicted(
    name: str,
    sources: list[str],
    *,
    origin: str | None,
    licence: str | None,
    report: Callable[[str], None],
    progress: bool,
    group: Group | None = None,
    replace_edited: bool = False,
) -> Tally:
    """As `load_sources`. Predictions wait in a file until all are made, so an interrupted load loses none."""
    check_name(name)
    failures = []

    def skip(position: str, cause: str) -> None:
        failures.append(position)
        report(f"{position}: skipped. {cause}")

    structures = read_structures(map(Path, sources), skip)
    _spare_measurements(name, structures)
    stem = f"predicting-{hashlib.sha256(name.encode()).hexdigest()}"
    made = home_folder("predictions") / f"{stem}.jsonl"
    with FileLock(home_folder("locks") / stem), tempfile.TemporaryFile(dir=made.parent) as file:
        by_smiles: dict[str, list[Listed]] = {}
        for listed in structures:
            by_smiles.setdefault(listed.smiles, []).append(listed)
        for outcome in _outcomes(name, list(by_smiles), made, progress):
            for each in by_smiles[outcome.smiles]:
                if outcome.error:
                    skip(f"{each.position} ({each.id})", outcome.error)
                else:
                    record = Record(each.id, outcome.spectra, each.name, each.smiles, PREDICTED_BY, taxa=each.taxa)
                    file.write(msgspec.json.encode(record) + b"\n")
        if not file.tell():
            made.unlink(missing_ok=True)
            raise InputError("No structure could be predicted.")
        file.seek(0)
        with staging_library(name) as staging:
            load = Load(name, staging, report, Tally(skipped=len(failures)), replace_edited)
            load.add_file(file, "The predictions", lambda: None)
            publish(staging, name, load.tally.staged, credit_for(load, [], origin, licence), group)
        made.unlink(missing_ok=True)
    return load.tally


def _spare_measurements(name: str, structures: list[Listed]) -> None:
    measured = Compound.objects.filter(library__name=name, spectra__predicted=False)
    if shared := set(measured.values_list("record_id", flat=True)).intersection(each.id for each in structures):
        raise InputError(
            f"The library “{name}” has measured spectra under the id “{min(shared)}”, which a prediction would "
            "replace. Choose another library with --library."
        )


def _outcomes(name: str, structures: list[str], made: Path, progress: bool) -> Iterator[Outcome]:
    """One for each SMILES. Only those that neither the library nor an interrupted load has are predicted."""
    missing = dict.fromkeys(structures, True)
    for outcome in _earlier(name, made):
        if missing.pop(outcome.smiles, False):
            yield outcome
    done = len(structures) - len(missing)
    bar = tqdm(desc="Predicting", total=len(structures), initial=done, unit=" structures", disable=not progress)
    with bar, made.open("ab", buffering=0) as file, closing(predict_all(missing)) as outcomes:
        file.write(b"\n")  # ends a line that was cut short
        for outcome in outcomes:
            file.write(msgspec.json.encode(outcome) + b"\n")
            bar.update()
            yield outcome


def _earlier(name: str, made: Path) -> Iterator[Outcome]:
    for record in stored_records(Compound.objects.filter(library__name=name, source=PREDICTED_BY).exclude(digest="")):
        yield Outcome(record.smiles, record.spectra)
    with suppress(FileNotFoundError), made.open("rb") as file:
        for line in file:
            with suppress(msgspec.DecodeError):
                yield msgspec.json.decode(line, type=Outcome)
