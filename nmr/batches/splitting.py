"""A worker's first job for a batch: to put a search for each sample in the place of the one that holds the upload."""

import logging
from collections.abc import Sequence
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from nmr.guards.room import check_storage, size_of
from nmr.leases import announce, held
from nmr.models import Batch, Search, Upload
from nmr.models.searches import Priority, Status
from search_engine import reading
from search_engine.printable import printable
from search_engine.reading.samples.sample import Sample
from search_engine.reading.samples.splitting import split_samples

logger = logging.getLogger(__name__)

MAX_LABEL = 200
WAKE_UPS = 32  # a worker that is woken empties the queue, so more messages than workers add nothing


def split(whole: Search, files: Sequence[reading.Upload]) -> None:
    """All or nothing, and only if the batch was neither cancelled nor given to another worker meanwhile."""
    samples = split_samples(files)
    searches = [_search(whole, position, sample) for position, sample in enumerate(samples, 1)]
    for search, sample in zip(searches, samples, strict=True):
        search.size = size_of(search, sample.files)
    check_storage(whole.user_id, max(sum(search.size for search in searches) - whole.size, 0))  # a zip unpacks to more
    uploads = [
        Upload(search=search, name=file.name, content=file.content)
        for search, sample in zip(searches, samples, strict=True)
        for file in sample.files
    ]
    with transaction.atomic():
        # The batch's row is locked first, as in cancelling and deleting.
        if (
            not Batch.objects.filter(id=str(whole.batch_id)).update(size=len(samples))
            or not held(whole).select_for_update()
        ):
            transaction.set_rollback(True)
            return
        Upload.objects.filter(search=whole).delete()  # so that deleting a sample leaves no copy of its data
        held(whole).delete()
        Search.objects.bulk_create(searches, batch_size=500)
        Upload.objects.bulk_create(uploads, batch_size=20)
        for search in [search for search in searches if search.is_pending][:WAKE_UPS]:
            announce(search.id)
    logger.info("batch=%s holds %d samples", whole.batch_id, len(samples))


def _search(whole: Search, position: int, sample: Sample) -> Search:
    return Search(
        batch_id=whole.batch_id,
        position=position,
        user_id=whole.user_id,
        maker=whole.maker,
        library_ids=whole.library_ids,
        priority=Priority.BULK,
        # The samples take the upload's place in the queue, so later batches stay unsplit until these have run.
        created=whole.created + timedelta(microseconds=position),
        query=sample.query_with(whole.query),
        label=printable(sample.label)[:MAX_LABEL] if isinstance(sample.label, str) else sample.label,
        status=Status.FAILED if sample.error else Status.QUEUED,
        error=printable(sample.error),
        finished=timezone.now() if sample.error else None,
    )
