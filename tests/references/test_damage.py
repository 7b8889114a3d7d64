"""A damaged or unwritable index file never changes an answer."""

import os
import resource

import pytest

from nmr.jobs.clean_up import damaged_index_files
from nmr.references.index_files import index_path, open_index
from search_engine.index import storage

ETHANOL = [("lab", "a", "ethanol")]


def zero_the_arrays(path):
    with path.open("r+b") as file:
        start = file.seek(8 + int.from_bytes(file.read(8), "little"))
        file.write(bytes(path.stat().st_size - start - 4))


@pytest.mark.parametrize("always_checked", [10**9, 0], ids=["small", "large"])
@pytest.mark.parametrize("damage", [zero_the_arrays, lambda path: os.truncate(path, 10), os.unlink])
def test_damage_under_a_running_process_is_repaired(lab, find, monkeypatch, damage, always_checked):
    monkeypatch.setattr(storage, "ALWAYS_CHECKED_BYTES", always_checked)
    assert find(18.41, 58.28) == ETHANOL
    damage(index_path(lab))
    assert find(18.41, 58.28) == ETHANOL
    storage.map_arrays(index_path(lab), thorough=True)


def test_the_hourly_job_finds_damage_that_left_no_trace_of_a_write(lab, find, monkeypatch):
    monkeypatch.setattr(storage, "ALWAYS_CHECKED_BYTES", 0)
    assert (find(18.41, 58.28), damaged_index_files()) == (ETHANOL, "0 removed")
    before = (path := index_path(lab)).stat()
    zero_the_arrays(path)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (damaged_index_files(), find(18.41, 58.28)) == ("1 removed", ETHANOL)


def test_an_index_that_does_not_fit_on_the_disk_is_kept_in_memory(lab):
    index_path(lab).unlink()
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2000, limits[1]))
    try:
        segment = open_index(lab)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (len(segment), list(index_path(lab).parent.iterdir())) == (2, [])
