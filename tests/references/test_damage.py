"""A damaged or unwritable index file never changes an answer."""

import os
import resource
from io import StringIO

import pytest
from django.core.management import call_command

from nmr.references.index_files import index_path, open_index
from nmr.references.scrubbing import remove_damaged
from search_engine.index import storage
from tests.damage import damage_silently, zero_the_arrays

ETHANOL = [("lab", "a", "ethanol")]


@pytest.mark.parametrize("always_checked", [10**9, 0], ids=["small", "large"])
@pytest.mark.parametrize("damage", [zero_the_arrays, lambda path: os.truncate(path, 10), os.unlink])
def test_damage_under_a_running_process_is_repaired(lab, find, monkeypatch, damage, always_checked):
    monkeypatch.setattr(storage, "ALWAYS_CHECKED_BYTES", always_checked)
    assert find(18.41, 58.28) == ETHANOL
    damage(index_path(lab))
    assert find(18.41, 58.28) == ETHANOL
    assert (index_path(lab).exists(), remove_damaged()) == (True, 0)


def test_the_search_command_finds_damage_that_left_no_trace_of_a_write(lab, find, monkeypatch, tmp_path):
    monkeypatch.setattr(storage, "ALWAYS_CHECKED_BYTES", 0)
    assert find(18.41, 58.28) == ETHANOL
    damage_silently(index_path(lab))
    (tmp_path / "shifts.txt").write_text("18.41 58.28")
    call_command("search", tmp_path / "shifts.txt", "--library=lab", "--json", stdout=(out := StringIO()))
    assert '"ethanol"' in out.getvalue()


def test_an_index_that_does_not_fit_on_the_disk_is_kept_in_memory(lab):
    index_path(lab).unlink()
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2000, limits[1]))
    try:
        segment = open_index(lab)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (len(segment), list(index_path(lab).parent.iterdir())) == (2, [])
