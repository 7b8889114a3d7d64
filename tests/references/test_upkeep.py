import pytest
from django.core.management import call_command
from django.db import transaction
from filelock import FileLock

from nmr.jobs import clean_up
from nmr.models import Compound, Library, Spectrum, references
from nmr.references import LibraryCredit, index_files, records, search_references, searching, warm_up
from nmr.references.index_files import build_lock, index_path
from search_engine import spectrum as engine
from search_engine.errors import InputError
from search_engine.query import Query

ETHANOL, ACETONE = (18.41, 58.28), (30.92, 207.07)


def edit(record_id, /, **fields):
    compound = Compound.objects.get(record_id=record_id)
    vars(compound).update(fields)
    compound.save()


def restart():
    searching._open_indexes.clear()


def test_a_search_costs_one_query_and_credits_its_libraries(lab, django_assert_num_queries):
    lab.licence = "CC0"
    lab.save()
    warm_up()
    with django_assert_num_queries(1):
        answer, credits = search_references(Query([engine.Spectrum("13C", list(ETHANOL))]))
    assert answer.hits[0].name == "ethanol"
    assert credits == [LibraryCredit("lab", 1, "", "CC0")]


def test_only_the_chosen_libraries_are_searched(lab, loadreference, jsonl, ethanol, find):
    loadreference(jsonl(ethanol, name="other.jsonl"))
    assert find(*ETHANOL, libraries=["other"]) == [("other", "a", "ethanol")]
    assert find(*ACETONE, libraries=["other"]) == []
    with pytest.raises(InputError, match="no library named “typo”"):
        find(*ETHANOL, libraries=["typo"])
    Library.objects.update(enabled=False)
    with pytest.raises(InputError, match="no reference library"):
        find(*ETHANOL)


def test_edits_are_searched_at_once_with_no_new_file(lab, find):
    built = index_path(lab).stat().st_mtime_ns
    assert find(*ETHANOL) == [("lab", "a", "ethanol")]
    edit("a", record_id="z", name="EtOH")
    assert find(*ETHANOL) == [("lab", "z", "EtOH")]
    Compound.objects.filter(record_id="z").delete()
    assert (find(*ETHANOL), find(*ACETONE)) == ([], [("lab", "b", "acetone")])
    assert index_path(Library.objects.get()).stat().st_mtime_ns == built


def test_a_moved_compound_leaves_its_library(lab, find):
    warm_up()
    edit("a", library_id=Library.objects.create(name="other").pk)
    assert find(*ETHANOL) == [("other", "a", "ethanol")]
    assert find(*ETHANOL, libraries=["lab"]) == []


def test_a_moved_spectrum_leaves_its_compound(lab, find):
    spectrum = Spectrum.objects.get(compound__record_id="b")
    spectrum.compound = Compound.objects.get(record_id="a")
    spectrum.save()
    assert find(*ACETONE) == [("lab", "a", "ethanol")]


def test_saving_a_library_read_before_an_edit_keeps_the_edit(lab, find):
    edit("a", name="EtOH")
    lab.save()
    assert find(*ETHANOL) == [("lab", "a", "EtOH")]


def test_many_edits_start_a_new_file(lab, find, monkeypatch, home):
    monkeypatch.setattr(references, "MAX_EDITS", 1)
    monkeypatch.setattr(records, "PAGE_SIZE", 1)
    edit("a", name="EtOH")
    edit("b", name="propanone")
    assert find(*ETHANOL) + find(*ACETONE) == [("lab", "a", "EtOH"), ("lab", "b", "propanone")]
    assert list((home / "index").iterdir()) == [index_path(Library.objects.get())] != [index_path(lab)]


def test_the_hourly_job_absorbs_edits_so_that_no_search_builds_a_file(lab, find, monkeypatch, home):
    monkeypatch.setattr(references, "MANY_EDITS", 1)
    monkeypatch.setattr(clean_up, "start_command", call_command)
    monkeypatch.setattr(index_files, "_build", None)
    edit("a", name="EtOH")
    assert clean_up.edited_libraries() == "0 being indexed again"
    edit("b", name="propanone")
    assert find(*ACETONE) == [("lab", "b", "propanone")]
    assert clean_up.edited_libraries() == "1 being indexed again"
    assert Library.objects.get().edited == []
    assert list((home / "index").iterdir()) == [index_path(Library.objects.get())] != [index_path(lab)]
    assert find(*ETHANOL) + find(*ACETONE) == [("lab", "a", "EtOH"), ("lab", "b", "propanone")]


def test_an_edit_made_while_others_are_absorbed_is_kept(lab, find, monkeypatch, home):
    def edited_meanwhile(compounds):
        yield from records.stored_records(compounds)
        edit("a", name="alcohol")

    edit("a", name="EtOH")
    monkeypatch.setattr(index_files, "stored_records", edited_meanwhile)
    index_files.absorb_edits(Library.objects.get())
    assert find(*ETHANOL) == [("lab", "a", "alcohol")]
    assert list((home / "index").iterdir()) == [index_path(lab)]


@pytest.mark.parametrize("harm", [lambda path: path.unlink(), lambda path: path.write_bytes(path.read_bytes()[:999])])
def test_a_missing_or_damaged_file_is_built_again(lab, find, harm):
    size = index_path(lab).stat().st_size
    harm(index_path(lab))
    assert find(*ETHANOL) == [("lab", "a", "ethanol")]
    assert index_path(lab).stat().st_size == size


def test_a_search_does_not_wait_for_a_rebuild_elsewhere(lab, find):
    warm_up()
    edit("a", name="EtOH")
    lab.start_generation()
    with FileLock(build_lock(lab).lock_file):
        assert find(*ETHANOL) == [("lab", "a", "ethanol")]
    assert find(*ETHANOL) == [("lab", "a", "EtOH")]


def test_a_restored_database_overrules_a_file_built_since(lab, find):
    with transaction.atomic():
        edit("a", name="EtOH")
        index_path(lab).unlink()
        warm_up()
        transaction.set_rollback(True)
    restart()
    assert find(*ETHANOL) == [("lab", "a", "ethanol")]
