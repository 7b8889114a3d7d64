"""How a worker of either back end runs searches through an outage."""

import logging
from uuid import UUID

from django.db import Error, connection

from nmr.guards.room import can_store
from nmr.leases import release
from nmr.models import Search
from nmr.outages import log_failure, outage_of
from nmr.searching import run_search

logger = logging.getLogger(__name__)


class Runner:
    def __init__(self, name: str) -> None:
        self.name = name
        self.unstored: UUID | None = None  # the search whose outcome the database would not take

    def run(self, search_id: UUID) -> None:
        try:
            run_search(search_id, self.name)
        except Error as error:
            if not outage_of(error):
                raise
            log_failure(logger, f"search={search_id} must wait", error)
            self.unstored = search_id

    def may_go_on(self) -> bool:
        """After an outage, only once a search can be stored: each try before then would use up one of its attempts."""
        if self.unstored:
            connection.close()
            try:
                ours = Search.objects.filter(id=self.unstored, worker=self.name)
                release(ours, "its outcome could not be stored", blame=False)
            except Error:
                return False
            if can_store():
                self.unstored = None
        return self.unstored is None
