import io
import json

import pytest
from django.core.management import call_command

from nmr.models import Search
from nmr.searching import run_search
from tests.accessibility import PHONE, assert_accessible
from tests.sites import nmrsite, running

CAFFEINE = "27.9 29.7 33.6 107.5 141.6 148.7 151.7 155.3"
MENTHOL = "16.1 21.0 22.2 23.2 25.8 31.7 34.6 45.1 50.2 71.5"
IBUPROFEN = "18.1 22.4 30.2 45.0 45.1 127.3 129.4 137.0 140.8 181.0"


@pytest.fixture
def lines(famous):
    return lambda *names: [f"{famous[name].smiles} {name}" if name in famous else name for name in names]


@pytest.fixture
def ask(db, client, recorded, lines):
    def run(text, *names, **options):
        posted = client.post(
            "/api/v1/searches", {"text": text, "candidates": lines(*names), **options}, "application/json"
        )
        if posted.status_code != 202:
            return posted.json()
        run_search(Search.objects.get(id=posted.json()["id"]).id)
        return client.get(posted["Location"]).json()

    return run


def test_the_right_candidate_is_named_and_its_atoms_are_shown(ask, client):
    reply = ask(IBUPROFEN, "naproxen", "ibuprofen", "aspirin", limit=1)
    assert reply["verdict"] == "match"
    assert [reply["results"][0][fact] for fact in ("id", "name", "predicted")] == ["2", "ibuprofen", True]
    assert len(reply["results"]) == 3
    assert reply["results"][0]["inchikey"] == "HEFNNWSXXWATRW-UHFFFAOYSA-N"
    page = f"/searches/{reply['id']}"
    assert '<circle class="far"' not in client.get(f"{page}/hits/1").text
    assert '<circle class="close"' in client.get(f"{page}/hits/1").text
    assert '<circle class="missing"' in client.get(f"{page}/hits/2").text
    for address in ("/compare?hit=1&hit=2", "/report"):
        assert "redicted" in client.get(page + address).text


def test_none_of_these(ask, client):
    reply = ask(CAFFEINE, "aspirin", "vanillin")
    assert reply["verdict"] == "none"
    assert "<h1>None of these" in client.get(f"/searches/{reply['id']}").text


def test_a_failed_candidate_is_reported_and_rules_out_a_match(ask):
    reply = ask(IBUPROFEN, "ibuprofen", "C[U]")
    assert (reply["verdict"], [each["id"] for each in reply["failed_candidates"]]) == ("possible", ["2"])
    assert reply["notes"][0].startswith("Candidate 2 was not ranked. The predictor")
    assert "No candidate could be predicted" in ask(IBUPROFEN, "C[U]")["error"]


def test_no_match_is_called_between_stereoisomers(ask):
    reply = ask(MENTHOL, "(+)-neomenthol", "(-)-menthol")
    assert (reply["verdict"], reply["results"][0]["name"]) == ("possible", "(-)-menthol")
    assert "stereoisomer" in reply["notes"][0]


def test_predicting_stops_before_the_deadline(ask, settings, monkeypatch, recorded):
    class Clock:
        monotonic = staticmethod(lambda: len(recorded) * settings.NMRSITE_DEADLINE_SECONDS * 0.6)

    monkeypatch.setattr("search_engine.prediction.candidates.time", Clock)
    reply = ask(IBUPROFEN, "ibuprofen", "aspirin")
    assert "time for this search ran out" in reply["failed_candidates"][0]["error"]


@pytest.mark.parametrize(
    ("names", "options", "cause"),
    [
        (["C" * size for size in range(1, 22)], {}, "the limit is 20"),
        (["CCO", "C(C"], {}, "Candidate 2: The SMILES “C(C”"),
        (["CCO", "OCC"], {}, "1 and 2 are the same"),
        (["CCO, CCCO"], {}, "two structures"),
        (["CCO"], {"filters": {"formula": "CH4"}}, "on their own"),
    ],
)
def test_bad_candidates_are_refused_at_once(ask, names, options, cause):
    assert cause in ask(CAFFEINE, *names, **options)["error"]
    assert not Search.objects.exists()


def test_the_command_and_multipart_requests_take_candidates(db, client, recorded, lines, tmp_path):
    (tmp_path / "sample.txt").write_text(CAFFEINE)
    options = [f"--candidate={line}" for line in lines("theobromine", "caffeine")]
    call_command("search", "--json", tmp_path / "sample.txt", *options, stdout=(out := io.StringIO()))
    assert json.loads(out.getvalue())["results"][0]["name"] == "caffeine"
    client.post("/api/v1/searches", {"text": CAFFEINE, "candidates": ["CCO\nCCC", "CC"]})
    assert Search.objects.get().query["candidates"] == ["CCO", "CCC", "CC"]


def test_without_the_extra_the_page_and_the_api_say_how_to_install_it(db, client, not_installed):
    assert "/candidates" in client.get("/").text
    assert "pip install" in client.get("/candidates").text
    refusal = client.post("/api/v1/searches", {"text": CAFFEINE, "candidates": ["CCO"]}, "application/json")
    assert (refusal.status_code, "pip install" in refusal.json()["error"]) == (400, True)


def test_the_real_predictor_in_a_worker_and_in_a_load(predictor, page, tmp_path, famous):
    home = tmp_path / "home"
    with running(home) as site:
        page.set_viewport_size(PHONE)
        page.goto(site.url)
        page.get_by_role("link", name="Which of these is it?").click()
        page.get_by_role("textbox", name="Candidate structures").fill(
            "CCCCc1ccc(C(C)C(=O)O)cc1 n-butyl isomer\n\nCC(C)Cc1ccc(C(C)C(=O)O)cc1 <b>ibuprofen\nO water"
        )
        page.get_by_label("Chemical shifts").fill(IBUPROFEN)
        assert_accessible(page)
        page.get_by_role("button", name="Rank the candidates").press("Enter")
        page.get_by_role("heading", name=": <b>ibuprofen").wait_for(timeout=120_000)
        assert "water was not ranked. The structure has no carbon." in page.inner_text("main")
        assert_accessible(page)

    (tmp_path / "drugs.smi").write_text(f"O water\n{famous['aspirin'].smiles} aspirin\n")
    run = nmrsite(home, "loadreference", "--predict", tmp_path / "drugs.smi")
    assert "drugs: 1 added, 0 updated, 0 unchanged, 1 skipped." in run.stdout
    shown = "from nmr.models import Spectrum as S; print(S.objects.get(predicted=True, kind='13C').peaks['shifts'])"
    shifts = json.loads(nmrsite(home, "shell", "-v0", "-c", shown).stdout)
    assert shifts == pytest.approx(famous["aspirin"].spectra[0].shifts, abs=0.5)
