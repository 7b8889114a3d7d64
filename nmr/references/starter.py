"""The small library that ships with the program."""

from pathlib import Path

from django.conf import settings

from nmr.models.references import StarterLoad

NAME = "starter"
SOURCE = "Solvent and impurity shift tables of the npm package nmr-processing 9.9.2"
LICENCE = "MIT License, Copyright (c) 2021 cheminfo."


def starter_path() -> Path:
    return Path(settings.DATA_DIR) / "starter.jsonl.gz"


def load_starter_once() -> None:
    """Load it on the first start only. If two processes race, the second waits and finds nothing to change."""
    if not StarterLoad.objects.exists():
        from nmr.references.sources import load_sources  # brings RDKit in

        load_sources(NAME, [NAME])


def note_starter_loaded() -> None:
    StarterLoad.objects.get_or_create(pk=1)
