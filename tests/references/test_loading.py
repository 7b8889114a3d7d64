import gzip
import json
import os
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from django.core.management import CommandError

from nmr.models import Compound, Library, Spectrum
from nmr.preparing import load_starter_once, prepare_for_search
from nmr.references.sources import load_sources
from search_engine.errors import InputError
from search_engine.references import nmrshiftdb2


def state():
    return [list(rows.values()) for rows in (Library.with_staging, Compound.objects, Spectrum.objects)]


def test_a_load_keeps_what_the_record_says(lab, ethanol):
    compound = lab.compounds.get(record_id="a")
    assert (compound.name, compound.formula, compound.inchikey) == ("ethanol", "C2H6O", "LFQSCWFLJHTTHZ-UHFFFAOYSA-N")
    spectrum = compound.spectra.get().to_engine()
    assert {name: getattr(spectrum, name) for name in ethanol["spectra"][0]} == ethanol["spectra"][0]


def test_loading_the_same_file_again_changes_nothing(lab, loadreference, jsonl, ethanol, acetone):
    before = state()
    assert "0 added, 0 updated, 2 unchanged" in loadreference(jsonl(ethanol, acetone))[0]
    assert state() == before


def test_loading_again_updates_adds_and_keeps_the_rest(lab, loadreference, jsonl, ethanol, find, home):
    assert find(18.41, 58.28) == [("lab", "a", "ethanol")]
    out, _ = loadreference(jsonl(ethanol | {"name": "EtOH"}, {"id": 3, "spectra": [{"kind": "1H", "shifts": [7]}]}))
    assert "1 added, 1 updated" in out
    assert sorted(lab.compounds.values_list("record_id", flat=True)) == ["3", "a", "b"]
    assert Spectrum.objects.count() == 3
    assert find(18.41, 58.28) == [("lab", "a", "EtOH")]
    assert len(list((home / "index").iterdir())) == 1


def test_loading_again_keeps_an_edit_unless_told_to_replace_it(lab, loadreference, jsonl, ethanol):
    Spectrum.objects.filter(compound__record_id="a").delete()
    summary, problems = loadreference(jsonl(ethanol))
    assert "0 updated, 0 unchanged, 1 skipped" in summary
    assert "The record “a” was edited here" in problems
    assert not Spectrum.objects.filter(compound__record_id="a").exists()
    assert "1 updated" in loadreference(jsonl(ethanol), "--replace-edited")[0]
    assert Spectrum.objects.filter(compound__record_id="a").count() == 1


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"smiles": "C(\x1b"}, "“C(\\x1b” is not a valid structure"),
        ({"smiles": "OO"}, "Atom 0 (O with 1 H) cannot give"),
        ({"id": "b"}, "has the id “b”"),
        ({"id": " "}, "no id"),
        ({"name": "x" * 2001}, "the limit is 2,000"),
        ({"name": "\ud800"}, "not UTF-8"),
        ({"spectra": []}, "no 13C, 1H or HSQC spectrum"),
        ({"spectra": [{"kind": "13C", "shifts": [float("nan")]}]}, "NaN"),
        ("{oops", "not valid JSON"),
    ],
)
def test_a_bad_record_is_skipped_with_its_position_and_cause(loadreference, jsonl, ethanol, acetone, change, cause):
    out, err = loadreference(jsonl(acetone, "", change if isinstance(change, str) else ethanol | change))
    assert "1 added, 0 updated, 0 unchanged, 1 skipped" in out
    assert "lab.jsonl, line 3" in err
    assert cause in err


def test_a_file_with_nothing_usable_makes_no_library(loadreference, jsonl):
    with pytest.raises(CommandError, match="no usable record"):
        loadreference(jsonl("name,shift"))
    assert not Library.with_staging.exists()


def test_a_spectrum_given_as_a_library_is_not_reported_line_by_line(db, home, jsonl, ethanol):
    junk, problems = [f"{point} 0" for point in range(50)], []
    with pytest.raises(InputError, match="--smiles"):
        load_sources("lab", [str(jsonl(*junk))], report=problems.append)
    assert len(problems) == 3
    problems.clear()
    load_sources("lab", [str(jsonl(*junk, ethanol))], report=problems.append)
    assert len(problems) == 50


def test_a_folder_with_no_structure_is_told_what_it_lacks(loadreference, tmp_path):
    with pytest.raises(CommandError, match="--smiles"):
        loadreference(tmp_path)


def test_a_damaged_second_file_leaves_the_library_as_it_was(lab, loadreference, jsonl, ethanol, tmp_path):
    before = state()
    (tmp_path / "cut.gz").write_bytes(gzip.compress(json.dumps(ethanol).encode())[:-20])
    with pytest.raises(CommandError, match="cut short"):
        loadreference(jsonl(ethanol | {"name": "EtOH"}), tmp_path / "cut.gz", "--library=lab")
    assert state() == before


def test_searches_see_nothing_of_a_load_until_it_ends(lab, jsonl, ethanol, find):
    seen = []
    files = [str(jsonl(ethanol | {"name": "EtOH"})), str(jsonl("oops", ethanol | {"id": "c"}, name="more.jsonl"))]
    load_sources("lab", files, report=lambda problem: seen.append((Compound.objects.count(), find(18.41, 58.28))))
    assert seen == [(3, [("lab", "a", "ethanol")])]


def test_nmrshiftdb2_data_carries_its_notice_under_any_name(loadreference, sd_record, tmp_path):
    (tmp_path / "mine.sdf").write_text(sd_record(Spectrum_13C_0="18.41;0.0Q;2|"))
    loadreference(tmp_path / "mine.sdf", "--source=A colleague", "--licence=For the lab.")
    library = Library.objects.get(name="mine")
    assert (library.source, library.licence) == ("A colleague", f"For the lab.\n{nmrshiftdb2.LICENCE}")


def test_the_starter_is_loaded_once_and_stays_deleted(db, home, find, capsys, caplog):
    load_starter_once()
    assert find(14.19, 21.04, 60.49, 171.36)[0] == ("starter", "ethyl-acetate", "ethyl acetate")
    assert Compound.objects.get(name="ethyl acetate").formula == "C4H8O2"
    assert (Compound.objects.count(), capsys.readouterr().out, caplog.text) == (45, "", "")
    Library.objects.get().delete()
    load_starter_once()
    assert state() == [[], [], []]


@pytest.fixture
def official(sd_record, monkeypatch):
    """Points the download at a local server. Call it with the path to ask for."""
    first, second = (sd_record(nmrshiftdb2_ID=n, Spectrum_13C_0="18.41;0.0Q;2|").encode() for n in (1, 2))
    replies = {
        "/moved": (302, {"Location": "/whole"}, b""),
        "/whole": (200, {"Content-Length": len(first + second)}, first + second),
        "/cut": (200, {"Content-Length": len(first + second)}, first),
        "/cut-unsized": (200, {}, first + second[:-20]),
        "/gone": (404, {}, b""),
    }

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, headers, body = replies[self.path]
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield lambda path: monkeypatch.setattr(nmrshiftdb2, "URL", f"http://127.0.0.1:{server.server_port}{path}")
        server.shutdown()


def test_the_download_follows_a_redirect(official, loadreference):
    official("/moved")
    assert "nmrshiftdb2: 2 added" in loadreference("nmrshiftdb2")[0]
    assert Library.objects.get().licence == nmrshiftdb2.LICENCE


@pytest.mark.parametrize(("path", "cause"), [("/cut", "cut after"), ("/cut-unsized", "was cut"), ("/gone", "404")])
def test_a_failed_download_loads_nothing(official, loadreference, home, path, cause):
    official(path)
    with pytest.raises(CommandError, match=cause):
        loadreference("nmrshiftdb2")
    assert state() == [[], [], []]
    assert not list((home / "downloads").iterdir())


def test_a_killed_load_changes_nothing_and_the_next_one_clears_up(home, jsonl, ethanol, settings, pytestconfig):
    def start(file):
        command = [sys.executable, pytestconfig.rootpath / "manage.py", "loadreference", "--verbosity=0", file]
        environment = os.environ | {"NMRSITE_HOME": str(home), "DJANGO_SETTINGS_MODULE": "nmrsite.settings"}
        return subprocess.Popen(command, env=environment, stdout=subprocess.PIPE)

    def count(staging):
        query = "SELECT count(*) FROM nmr_compound JOIN nmr_library ON library_id = nmr_library.id WHERE staging = ?"
        with closing(sqlite3.connect(home / "nmrsite.sqlite3")) as database:
            return database.execute(query, [staging]).fetchone()[0]

    assert b"1 added" in start(jsonl(ethanol)).communicate(timeout=60)[0]
    load = start(jsonl(*(ethanol | {"id": number} for number in range(30_000))))
    while count(staging=True) < 500 and load.poll() is None:
        time.sleep(0.02)
    load.kill()
    load.communicate(timeout=20)  # the pipe closes only when the load's own child processes have ended too
    assert (load.returncode, count(staging=False)) == (-signal.SIGKILL, 1)

    other = jsonl(*(ethanol | {"id": number} for number in range(600)), name="other.jsonl")
    assert b"600 added" in start(other).communicate(timeout=60)[0]
    assert (count(staging=True), count(staging=False)) == (0, 601)


@pytest.mark.django_db
def test_a_search_adds_the_starter_only_to_a_home_with_no_library():
    Library.objects.create(name="mine")
    prepare_for_search()
    assert [library.name for library in Library.objects.all()] == ["mine"]
    Library.objects.all().delete()
    prepare_for_search()
    assert [library.name for library in Library.objects.all()] == ["starter"]
