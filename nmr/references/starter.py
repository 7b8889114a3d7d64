"""The library that ships with the program. data/README.md describes its files."""

import logging
from functools import cache
from pathlib import Path

from django.conf import settings

from nmr.models.references import StarterLoad
from search_engine.impurities import Impurities

logger = logging.getLogger(__name__)

NAME = "starter"
SOURCE = (
    "Measured solvent and impurity shifts of the npm package nmr-processing 9.9.2. "
    "Structures and names of the Python package chemicals 1.5.2, with spectra predicted by csp5 0.3.1."
)
LICENCE = "MIT License. Copyright (c) 2021 cheminfo, (c) 2016-2021 Caleb Bell, (c) 2026 Benji Rowlands."
FILES = {"solvents": "starter.jsonl.gz", "predicted": "starter-predicted.jsonl.gz"}


def starter_paths() -> list[Path]:
    return [Path(settings.DATA_DIR) / FILES[part] for part in settings.NMRSITE_STARTER]


@cache
def common_impurities() -> Impurities:
    """From the shipped file, so that they are named whichever libraries are loaded or searched."""
    return Impurities.read(Path(settings.DATA_DIR) / FILES["solvents"])


def load_starter_once() -> None:
    """Load it on the first start only. If two processes race, the second waits and finds nothing to change."""
    if not StarterLoad.objects.exists():
        from nmr.references.sources import load_sources  # brings RDKit in

        if "predicted" in settings.NMRSITE_STARTER:
            logger.info("Loading the starter library. This takes some seconds, on the first start only.")
        load_sources(NAME, [NAME])


def note_starter_loaded() -> None:
    StarterLoad.objects.get_or_create(pk=1)
