"""Picking on measured spectra of known compounds."""

import csv
import json

import pytest

from search_engine.query import Query
from search_engine.reading import Upload, read_query
from tests.sites import nmrsite


def spectrum_of(shared, name):
    path = shared / "data/files" / name
    return read_query(Query(), [Upload(path.name, path.read_bytes())]).spectra[0]


@pytest.mark.parametrize(
    ("name", "carbons"),
    [
        ("jcamp/topspin_menthol_13c.dx", 10),
        ("jcamp/topspin_glucose_13c.dx", 6),  # beside a solvent 30 times as tall
        ("jcamp/topspin_cytisine_13c.dx", 11),  # one under the solvent
        ("jcamp/topspin_cytisine_dept90.dx", 5),
        ("jcamp/topspin_fluorophenylethylamine_13c.dx", 6),  # four are C–F doublets
        ("bruker/gaba_13c.zip", 4),
    ],
)
def test_each_carbon_gives_one_line(shared, name, carbons):
    assert len(spectrum_of(shared, name).shifts) == carbons


def test_a_weak_line_of_middling_width_is_found(shared):
    assert pytest.approx(101.2, abs=0.1) in spectrum_of(shared, "jeol/rutin_13c.jdf").shifts


def test_ferulic_acid_has_its_multiplets_and_integrals(shared):
    spectrum = spectrum_of(shared, "bruker/ferulic_acid_1h.zip")
    assert spectrum.shifts[:6] == pytest.approx([3.81, 6.36, 6.79, 7.08, 7.27, 7.49], abs=0.02)
    assert spectrum.counts[:6] == [3, 1, 1, 1, 1, 1]


def test_files_find_their_compounds_and_never_match_another(shared, full_home):
    folder = shared / "data/files"
    rows = csv.DictReader((folder / "manifest.tsv").read_text().splitlines(), delimiter="\t")
    rows = [row for row in rows if row["graded"] == "yes"]
    run = nmrsite(full_home, "search", "--json", *(folder / row["path"] for row in rows))
    carbon, proton = [], []
    for row, reply in zip(rows, map(json.loads, run.stdout.splitlines()), strict=True):
        found = list(dict.fromkeys(hit["inchikey"][:14] for hit in reply["results"]))
        assert reply["verdict"] != "match" or found[0] == row["answer"], row["path"]
        if row["experiment"] == "1H":
            proton.append(row["answer"] in found[:10])
        else:
            carbon.append(row["answer"] in found[:1])
    assert sum(carbon) >= 0.9 * len(carbon)
    assert sum(proton) >= 0.75 * len(proton)
