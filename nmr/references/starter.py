"""The library that ships with the program. data/README.md describes its files."""

from functools import cache
from pathlib import Path

from django.conf import settings

from nmr.models.references import StarterLoad
from search_engine.impurities import Impurities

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


def note_starter_loaded() -> None:
    StarterLoad.objects.get_or_create(pk=1)
