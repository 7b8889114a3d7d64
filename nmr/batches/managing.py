"""Starting, cancelling and deleting a batch. No upload is parsed here: a worker does that."""

from collections.abc import Sequence

from django.db import transaction
from django.http import HttpRequest
from msgspec.structs import replace

from nmr.access import maker_fields, submit_for
from nmr.erasing import erase
from nmr.leases import cancel
from nmr.models import Batch, Search
from nmr.models.batches import UNSPLIT
from nmr.narrowing import check_substructure
from search_engine.errors import InputError
from search_engine.query import Query
from search_engine.reading import Upload


def start_batch(request: HttpRequest, query: Query, files: Sequence[Upload]) -> Batch:
    """The query holds the options for every sample. Its `id` names the batch, and its `text` is one more file."""
    if query.spectra:
        raise InputError("A batch takes no “spectra” of its own. Send a query for each sample, as JSON Lines.")
    files = [*files, Upload("pasted text", query.text.encode())] if query.text.strip() else files
    if not any(file.content for file in files):
        raise InputError("The batch is empty. Give files, a zip of folders, a table of samples or JSON Lines.")
    check_substructure(query.filters.substructure)
    with transaction.atomic():
        batch = Batch.objects.create(name=str(query.id or _name_from(files))[:200], **maker_fields(request))
        submit_for(request, replace(query, id=None, text=""), files, bulk=True, batch=batch, position=UNSPLIT)
    return batch


def _name_from(files: Sequence[Upload]) -> str:
    first, *others = dict.fromkeys(file.name.partition("/")[0] for file in files)
    return f"{first} and {len(others):,} more" if others else first


def cancel_batch(batch: Batch) -> int:
    """End the unfinished samples and count them. The others keep their results."""
    with transaction.atomic():
        _lock(batch)
        return cancel(Search.objects.filter(batch=batch))


def delete_batch(batch: Batch) -> None:
    with transaction.atomic():
        _lock(batch)
        erase(Search.objects.filter(batch=batch))
        Batch.objects.filter(id=batch.id).delete()


def _lock(batch: Batch) -> None:
    """So that no worker adds its samples just after they were looked for."""
    list(Batch.objects.filter(id=batch.id).select_for_update().values_list("id"))
