"""The benchmark's copies are made in SQL, so they must be kept in step with the models."""

import pytest
from django.db import connection

from benchmarks import growing
from nmr.models import Compound, Search

pytestmark = pytest.mark.skipif(connection.vendor != "sqlite", reason="the benchmark runs on SQLite")


def test_copied_compounds_are_analogues_that_a_search_tells_apart(lab, find):
    growing.add_compounds(2)
    copies = Compound.objects.filter(name="ethanol")
    shifts = {copy.record_id: tuple(copy.spectra.get(kind="13C").peaks["shifts"]) for copy in copies}
    assert len(set(shifts.values())) == len({copy.inchikey for copy in copies}) == 3
    assert find(*shifts["a-2"])[0] == ("lab", "a-2", "ethanol")


def test_copied_searches_span_a_year(lab):
    growing.add_searches(20)
    times = sorted(Search.objects.filter(status="done").values_list("finished", flat=True))
    assert len(set(times)) == 20
    assert {search.results.count() for search in Search.objects.all()} == {2}
    assert 330 < (times[-1] - times[0]).days < 365
