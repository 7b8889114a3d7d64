import io
import json

import pytest
from django.core.management import CommandError, call_command

from nmr.models import Compound, Library, Search
from nmr.references import predicting
from nmr.references.export import export_lines
from nmr.references.records import stored_records
from nmr.searching import run_search
from search_engine.index import Segment, build_segment
from search_engine.query import Filters, Query
from search_engine.search import search
from search_engine.spectrum import Spectrum

CAFFEINE = [27.9, 29.7, 33.6, 107.5, 141.6, 148.7, 151.7, 155.3]
PLANTS = {"caffeine": "Coffea arabica L.|Rubiaceae", "theobromine": "Theobroma cacao|Malvaceae", "vanillin": ""}


@pytest.fixture
def load(db, settings, tmp_path, famous):
    settings.NMRSITE_HOME = tmp_path
    rows = [f"{name},{name},{famous[name].smiles},{taxa}" for name, taxa in PLANTS.items()]
    (tmp_path / "plants.csv").write_text("\n".join(["id,name,smiles,organisms", *rows, "bad,,C[U],"]))

    def run(*arguments):
        out = io.StringIO()
        call_command(
            "loadreference", *arguments or ("--predict", tmp_path / "plants.csv"), verbosity=0, stdout=out, stderr=out
        )
        return out.getvalue()

    return run


def test_failures_are_reported_and_a_reload_predicts_only_what_is_missing(load, recorded, tmp_path):
    output = load()
    assert "plants.csv, line 5 (bad): skipped. The predictor cannot" in output
    assert "plants: 3 added, 0 updated, 0 unchanged, 1 skipped." in output
    assert not list((tmp_path / "predictions").iterdir())
    recorded.clear()
    assert "0 added, 0 updated, 3 unchanged" in load()
    assert recorded == ["C[U]"]


def test_an_interrupted_load_goes_on_where_it_stopped(load, recorded, monkeypatch, tmp_path, famous):
    whole = predicting.predict_all

    def interrupted(structures):
        yield from whole(list(structures)[:2])
        raise KeyboardInterrupt

    monkeypatch.setattr(predicting, "predict_all", interrupted)
    with pytest.raises(CommandError, match="Run the same command"):
        load()
    assert not Library.with_staging.exists()
    with next((tmp_path / "predictions").iterdir()).open("a") as file:
        file.write('{"smiles": "cut sho')
    monkeypatch.setattr(predicting, "predict_all", whole)
    recorded.clear()
    assert "3 added" in load()
    assert recorded == [famous["vanillin"].smiles, "C[U]"]


def test_a_prediction_never_replaces_a_measurement(load, recorded, tmp_path):
    (tmp_path / "plants.jsonl").write_text(
        json.dumps({"id": "caffeine", "spectra": [{"kind": "13C", "shifts": CAFFEINE}]})
    )
    load(tmp_path / "plants.jsonl")
    with pytest.raises(CommandError, match="measured spectra under the id “caffeine”"):
        load()


def test_without_the_extra_the_command_says_how_to_install_it(load, not_installed):
    with pytest.raises(CommandError, match=r"pip install 'csp5==[\d.]+' 'torch==[\d.]+'$"):
        load()


@pytest.mark.parametrize(
    ("taxon", "found"),
    [
        ("", ["caffeine"]),
        ("MALVACEAE", ["theobromine"]),
        ("theobroma", ["theobromine"]),
        (" coffea  Arabica", ["caffeine"]),
        ("Coffea canephora", []),
        ("Theo", []),
    ],
)
def test_taxon_filters_before_the_cut(load, recorded, tmp_path, taxon, found):
    load()
    build_segment(stored_records(Compound.objects.all())).save(tmp_path / "file")
    query = Query([Spectrum("13C", CAFFEINE)], filters=Filters(taxon=taxon), limit=1)
    assert [hit.name for hit in search(query, {"plants": [Segment.open(tmp_path / "file")]}).hits] == found


def test_form_api_and_command_filter_by_taxon(load, recorded, client, tmp_path, monkeypatch):
    load()
    text = " ".join(map(str, CAFFEINE))
    url = client.post("/", {"text": text, "taxon": "malvaceae"}).url
    posted = client.post("/api/v1/searches", {"text": text, "filters": {"taxon": "malvaceae"}}, "application/json")
    for each in Search.objects.all():
        run_search(each.id)
    assert [hit["name"] for hit in client.get(posted["Location"]).json()["results"]] == ["theobromine"]
    (tmp_path / "sample.txt").write_text(text)
    call_command("search", tmp_path / "sample.txt", "--taxon", "malvaceae", stdout=(out := io.StringIO()))
    for shown in (client.get(url).text, out.getvalue()):
        assert all(words in shown for words in ("theobromine", "found in malvaceae", "predicted"))
        assert "caffeine" not in shown


def test_taxa_are_shown_and_exported(load, recorded, client, tmp_path):
    load()
    assert "Coffea arabica L." in client.get(Compound.objects.get(name="caffeine").get_absolute_url()).text
    (tmp_path / "export.jsonl").write_bytes(b"".join(export_lines(Library.objects.get())))
    load(tmp_path / "export.jsonl", "--library", "copy")
    assert Compound.objects.get(library__name="copy", name="caffeine").taxa == ["Coffea arabica L.", "Rubiaceae"]
