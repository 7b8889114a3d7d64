"""Getting a home ready for its first search."""

import logging

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from nmr.models import Library
from nmr.models.references import StarterLoad
from nmr.references import starter

logger = logging.getLogger(__name__)


def prepare_home() -> None:
    """Migrate and load the starter library. Quick when both are done; safe when processes start together."""
    migrate_home()
    load_starter_once()


def prepare_for_search() -> None:
    """As `prepare_home`, but a home that already has a library gains none just by being searched."""
    migrate_home()
    if not Library.objects.exists():
        load_starter_once()


def migrate_home() -> None:
    with FileLock(settings.NMRSITE_HOME / "migrate.lock"):
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", interactive=False, verbosity=0)


def load_starter_once() -> None:
    """Load it on the first start only. If two processes race, the second waits and finds nothing to change."""
    if not StarterLoad.objects.exists():
        from nmr.references.sources import load_sources  # brings RDKit in

        if "predicted" in settings.NMRSITE_STARTER:
            logger.info("Loading the starter library. This takes some seconds, on the first start only.")
        load_sources(starter.NAME, [starter.NAME])
