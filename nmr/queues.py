"""Named queues: put a search in, receive its reply, delete it. docs/api.md has the rules."""

import hashlib
from collections.abc import Sequence
from datetime import timedelta
from typing import NamedTuple
from uuid import UUID, uuid4

import msgspec
from django.contrib.auth.models import User
from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils import timezone

from nmr.access import HIDDEN, visible_to
from nmr.models import QueueMessage, Search
from nmr.models.searches import FINISHED, Status
from nmr.results.replies import Reply, build_reply
from nmr.searching import submit
from search_engine.errors import InputError
from search_engine.query import Query
from search_engine.reading import Upload


class Delivery(NamedTuple):
    receipt: UUID
    receive_count: int
    search: Reply


class NamedQueue(NamedTuple):
    user: User
    name: str

    def put(self, query: Query, files: Sequence[Upload] = (), key: str = "") -> Search:
        """Submit a search. One that was sent before with the same key is given back instead."""
        digest = _digest(query, files) if key else ""
        if earlier := self._sent_with(key, digest):
            return earlier
        try:
            with transaction.atomic():
                # In bulk, as nobody is watching a page for it.
                search = submit(query, files, bulk=True, user=self.user)
                QueueMessage.objects.create(user=self.user, queue=self.name, search=search, key=key, digest=digest)
        except IntegrityError:
            if earlier := self._sent_with(key, digest):  # a repeat overtook this request
                return earlier
            raise
        return search

    def receive(self, visibility_timeout: float) -> Delivery | None:
        """Hide the oldest finished search from other receivers, and give its reply."""
        ready = self._messages().filter(delivered=False, search__status__in=FINISHED).select_related("search")
        while message := ready.filter(hidden_until__lte=timezone.now()).order_by("id").first():
            reply = self._reply(message.search)
            delivery = Delivery(uuid4(), message.receive_count + 1, reply)
            # Of the receivers that read this count, one raises it. The others go on to the next message.
            unchanged = QueueMessage.objects.filter(id=message.id, receive_count=message.receive_count, delivered=False)
            until = timezone.now() + timedelta(seconds=visibility_timeout)
            if unchanged.update(receipt=delivery.receipt, receive_count=delivery.receive_count, hidden_until=until):
                return delivery
        return None

    def delete(self, receipt: UUID) -> bool:
        """False if the receipt is unknown, or stale: its message has come back. A repeat of a success succeeds."""
        message = self._messages().filter(receipt=receipt)
        message.filter(hidden_until__gt=timezone.now()).update(delivered=True)
        return message.filter(delivered=True).exists()

    def _reply(self, search: Search) -> Reply:
        """A hidden search is still delivered, as a failure, so that no receiver waits for it for ever."""
        if visible_to(self.user)(search):
            return build_reply(search, search.results.all())
        return build_reply(Search(id=search.id, label=search.label, status=Status.FAILED, error=HIDDEN), [])

    def _messages(self) -> QuerySet[QueueMessage]:
        return QueueMessage.objects.filter(user=self.user, queue=self.name)

    def _sent_with(self, key: str, digest: str) -> Search | None:
        # key__gt repeats the condition of the index on keys, without which SQLite would not use it.
        message = self._messages().filter(key=key, key__gt="").first() if key else None
        if message and message.digest != digest:
            raise InputError("This Idempotency-Key was used for other data. Give each sample a key of its own.")
        return message.search if message else None


def _digest(query: Query, files: Sequence[Upload]) -> str:
    contents = [(file.name, hashlib.sha256(file.content).hexdigest()) for file in files]
    return hashlib.sha256(msgspec.json.encode([query, contents])).hexdigest()
