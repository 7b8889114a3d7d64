import io
import json
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from rdkit import Chem

from nmr.models import Compound, Search
from nmr.references.records import stored_records
from nmr.searching import run_search, submit
from search_engine.decoding import convert
from search_engine.query import Query
from tests.synthetic_uploads import bruker_folder

pytestmark = pytest.mark.django_db


def post_folder(client, files, paths=None):
    uploads = [SimpleUploadedFile(path, content) for path, content in files.items()]
    return client.post("/", {"files": uploads, "paths": json.dumps(paths or list(files))})


def write(folder, files):
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)


def command(*arguments):
    call_command(*map(str, arguments), stdout=(output := io.StringIO()), stderr=output)
    return output.getvalue()


def test_a_folder_is_searched_accounted_for_and_kept(client, starter):
    files = bruker_folder("s/10") | bruker_folder("s/11", nucleus="31P") | {"s/<i>.pdf": b"%PDF"}
    url = post_folder(client, files).url
    run_search(Search.objects.get().id)
    page = client.get(url)
    assert page.context["reply"]["results"][0]["formula"] == "C4H8O2"
    assert "outline" not in page.context["reply"]["reading"]["spectra"][0]
    for words in ("13C from s/10", "Removed at 7", "31P in s/11", "s/&lt;i&gt;.pdf"):
        assert words in page.text
    kept = zipfile.ZipFile(io.BytesIO(client.get(f"{url}/upload").content))
    assert {path: kept.read(path) for path in kept.namelist()} == files


def test_a_stray_list_of_another_sample_is_named_and_gets_no_verdict(client, starter):
    url = post_folder(client, bruker_folder("s/10") | {"s/a.txt": b"33.0 44.0 130.0"}).url
    run_search(Search.objects.get().id)
    assert "listed in s/a.txt differ" in client.get(url).context["reply"]["error"]


def test_the_web_process_keeps_a_file_unread_and_returns_it_only_as_a_download(client):
    url = post_folder(client, {"a.html": b"<p>"}).url
    download = client.get(f"{url}/upload")
    assert (download.content, download["Content-Type"]) == (b"<p>", "application/octet-stream")
    assert download["Content-Disposition"] == 'attachment; filename="a.html"'


@pytest.mark.parametrize(("paths", "cause"), [(["../a"], "leads out"), (["a", "b"], "2 paths"), (["a" * 256], "255")])
def test_bad_paths_are_refused(client, paths, cause):
    assert cause in post_folder(client, {"a": b"27.9"}, paths).text
    assert not Search.objects.exists()


def test_too_many_files_are_refused(client, settings):
    settings.DATA_UPLOAD_MAX_NUMBER_FILES = 1
    response = post_folder(client, bruker_folder())
    assert (response.status_code, "too many files" in response.text) == (413, True)


CARBONS = {"kind": "13C", "shifts": [14.2, 60.5, 99.0], "hydrogens": [[1, 3], 2, None], "solvent": "CDCl3"}
PROTONS = {"kind": "1H", "shifts": [1.26], "counts": [3], "intensities": [0.5]}
TABLE = {"use-0-0": "on", "shift-0-0": "14.2", "hydrogens-0-0": "13", "use-0-1": "on", "shift-0-1": "60,4"}
TABLE |= {"hydrogens-0-1": "2", "shift-0-2": "99.0", "use-0-3": "on", "shift-0-3": "171.4", "use-0-4": "on"}
TABLE |= {"use-1-0": "on", "shift-1-0": "1.26", "atoms-1-0": "3"}


@pytest.fixture
def finished(starter):
    search = submit(convert({"spectra": [CARBONS, PROTONS], "filters": {"elements": ["O"]}, "limit": 3}, Query))
    run_search(search.id)
    return search


def test_searching_again_takes_the_edits_and_keeps_the_rest(client, finished):
    client.post(f"{finished.get_absolute_url()}/again", TABLE | {"elements": "O"})
    carbons = CARBONS | {"shifts": [60.4, 14.2, 171.4], "hydrogens": [2, [1, 3], None]}
    again = Search.objects.exclude(id=finished.id).get()
    assert again.query == {"spectra": [carbons, PROTONS], "filters": {"elements": ["O"]}, "limit": 3}


@pytest.mark.parametrize(
    ("edit", "cause"),
    [({"shift-0-0": "l4"}, "not a number"), ({"shift-0-0": "999"}, "outside"), ({"atoms-1-0": "2.5"}, "whole number")],
)
def test_a_bad_edit_is_explained_and_no_edit_is_lost(client, finished, edit, cause):
    page = client.post(f"{finished.get_absolute_url()}/again", TABLE | edit).text
    assert cause in page
    assert 'value="60,4"' in page
    assert Search.objects.count() == 1


def test_the_command_line_takes_folders_and_joins_files(starter, tmp_path):
    write(tmp_path, bruker_folder("s/10") | {"1h.txt": b"1.26 2.05 4.12"})

    def kinds(*options):
        lines = command("search", "--json", *options, tmp_path / "s", tmp_path / "1h.txt").splitlines()
        return [[spectrum["kind"] for spectrum in json.loads(line)["query"]["spectra"]] for line in lines]

    assert kinds() == [["13C"], ["1H"]]
    assert kinds("--together") == [["13C", "1H"]]


def test_a_lab_loads_its_own_spectra_without_their_solvent_lines(tmp_path):
    molfile = Chem.MolToMolBlock(Chem.MolFromSmiles("CCOC(C)=O")).encode()
    write(tmp_path, bruker_folder() | {"1h.txt": b"0.00 1.26 1.56 2.05 4.12 7.26", "a.mol": molfile})
    options = ["--molfile", tmp_path / "a.mol", "--name", "ester", "--id", "e1", "--solvent", "CDCl3"]
    assert "lab: 1 added" in command("loadreference", tmp_path / "10", tmp_path / "1h.txt", *options)
    (record,) = stored_records(Compound.objects.filter(library__name="lab"))
    assert sorted(record.spectra[0].shifts) == pytest.approx([14.2, 21.0, 60.5, 171.4], abs=0.03)
    assert record.spectra[1].shifts == [1.26, 2.05, 4.12]
    best = json.loads(command("search", "--json", "--library", "lab", tmp_path / "10"))["results"][0]
    assert (best["id"], best["name"], best["formula"]) == ("e1", "ester", "C4H8O2")


def test_a_second_spectrum_of_a_compound_does_not_replace_the_first(tmp_path):
    write(tmp_path, {"c.txt": b"14.2 21.0 60.5 76.84 77.16 77.48 171.4", "h.txt": b"1.26 2.05 4.12"})
    for name in ("c.txt", "h.txt", "c.txt"):
        command("loadreference", tmp_path / name, "--smiles", "CCOC(C)=O")
    records = stored_records(Compound.objects.filter(library__name="lab"))
    assert sorted(len(record.spectra[0].shifts) for record in records) == [3, 4]
    with pytest.raises(CommandError, match="--smiles"):
        command("loadreference", tmp_path / "c.txt")
