import csv
import gzip
import io
import tarfile
import zipfile
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from search_engine.errors import InputError
from search_engine.query import Query
from search_engine.reading import UNSETTLED, Upload, understand
from search_engine.reading.account import outline_of
from search_engine.reading.samples.splitting import split_samples
from search_engine.reading.text import text_of
from search_engine.reading.uploads import uploads_from
from search_engine.recording import Trace
from tests.synthetic_uploads import bruker_folder, zipped

LIST = b"14.2 21.0 60.5 171.4"
SHIFTS = pytest.approx([14.2, 21.0, 60.5, 171.4], abs=0.03)


def read(files, text=""):
    query, account = understand(Query(text=text), [Upload(*file) for file in files.items()])
    return [sorted(spectrum.shifts) for spectrum in query.spectra], account


def tarred(files):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for path, content in files.items():
            entry = tarfile.TarInfo(path)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()


PACKINGS = {
    "folder": lambda files: files,
    "loose files": lambda files: {path.rpartition("/")[2]: content for path, content in files.items()},
    "zip with another ending": lambda files: {"sample.txt": zipped(files)},
    "zip from Windows": lambda files: {"a.zip": zipped({path.replace("/", "\\"): files[path] for path in files})},
    "zip from macOS": lambda files: {"a.zip": zipped(files | {"__MACOSX/10/._fid": b"\0", "10/.DS_Store": b"\0"})},
    "zip in a zip": lambda files: {"a.zip": zipped({"b.zip": zipped(files)})},
    "tar.gz": lambda files: {"a.tar.gz": tarred(files)},
}


@pytest.mark.parametrize("packing", PACKINGS)
def test_an_experiment_reads_the_same_however_it_is_packed(packing):
    spectra, account = read(PACKINGS[packing](bruker_folder()))
    assert (spectra, account.skipped) == ([SHIFTS], [])
    assert account.spectra[0].removed


def test_an_archive_makes_one_query_and_names_what_it_leaves_out():
    files = bruker_folder("10") | bruker_folder("11") | bruker_folder("12", nucleus="31P")
    files |= {"1h.txt": b"1.26 2.05 4.12", "report.pdf": b"%PDF-1.4", "README.txt": b"25.0 30.0"}
    spectra, account = read({"a.zip": zipped(files)})
    assert spectra == [SHIFTS, [1.26, 2.05, 4.12]]
    why = {each.source.removeprefix("a.zip/"): each.why for each in account.skipped}
    assert why.keys() == {"11", "12", "report.pdf", "README.txt"}
    assert "repeats" in why["11"]


ETHYL_PROPIONATE = {9.2: 1, 14.3: 1, 27.7: 1, 60.3: 1, 174.4: 1}


@pytest.mark.parametrize(
    "files",
    [
        bruker_folder("10") | bruker_folder("20", ETHYL_PROPIONATE),
        bruker_folder("10") | {"a.txt": b"9.2 14.3 27.7 60.3 174.4"},
        {"a.txt": LIST, "b.txt": b"9.2 14.3 27.7 60.3 174.4"},
        {"s/a.txt": LIST, "s/b.txt": b"33.0 44.0 130.0"},
    ],
)
def test_two_samples_are_refused(files):
    with pytest.raises(InputError, match="as if of two samples"):
        read(files)


def test_two_regions_of_one_spectrum_are_both_used_and_another_referencing_is_no_other_sample():
    assert read({"a": b"14.2 21.0 60.5", "b": b"128.5 171.4"})[0] == [[14.2, 21.0, 60.5], [128.5, 171.4]]
    assert len(read({"a": LIST, "b": b"15.4 22.2 61.7 172.6"})[0]) == 1


def test_the_chosen_nucleus_reaches_journal_text():
    query, _ = understand(Query(text="δ 14.5 (br), 7.2, 3.1", nucleus="13C"))
    assert [spectrum.kind for spectrum in query.spectra] == ["13C"]


def test_unused_signs_are_noted_only_if_no_other_experiment_settles_them():
    dept = {"dept135.csv": b"ppm,intensity\n33.6,1\n45.0,-1"}
    assert read(dept)[1].spectra[0].notes == [UNSETTLED]
    assert read(dept | {"dept90.csv": b"ppm,intensity\n33.6,1"})[1].spectra[0].notes == []


def test_a_typed_list_is_preferred_to_the_same_experiment_in_a_file():
    spectra, account = read(bruker_folder(), text="14.1 21.1 60.4 171.3")
    assert spectra == [[14.1, 21.1, 60.4, 171.3]]
    assert [each.source for each in account.skipped] == ["10"]


def test_of_two_forms_of_a_list_the_one_that_says_more_is_used():
    spectra, account = read({"a": b"1.25 2.04 4.11", "b": b"1H NMR: 4.12 (q, 2H), 2.05 (s, 3H), 1.26 (t, 3H)"})
    assert (spectra, [each.source for each in account.skipped]) == ([[1.26, 2.05, 4.12]], ["a"])


def test_files_of_the_same_name_are_both_read():
    query, _ = understand(Query(), [Upload("a.txt", LIST), Upload("a.txt", b"1.26 2.05 4.12")])
    assert [spectrum.kind for spectrum in query.spectra] == ["13C", "1H"]


REFUSALS = {
    "is empty": lambda: b"",
    "archive is empty": lambda: zipped({}),
    "PDF": lambda: b"%PDF-1.4",
    "not read": lambda: bytes(range(256)),
    "cut short": lambda: zipped({"a.txt": LIST})[:-30],
    "damaged": lambda: gzip.compress(LIST)[:-9],
    "leads out": lambda: zipped({"../a.txt": LIST}),
    "out of its folder": lambda: tarred({"/a.txt": LIST}),
    "unpacks to more": lambda: zipped({"a.txt": bytes(51_000_000)}),
    "more than 50 MB": lambda: gzip.compress(bytes(1_000_000)) * 60,
    "more than 5,000 files": lambda: zipped({f"{n}": b"" for n in range(5001)}),
    "inside archives": lambda: gzip.compress(gzip.compress(gzip.compress(gzip.compress(LIST)))),
    "unusual compression": lambda: zipped({"a.txt": LIST}, zipfile.ZIP_BZIP2),
    "entities": lambda: b'<!DOCTYPE a [<!ENTITY b "c">]><nmrML>&b;</nmrML>',
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_a_bad_file_fails_the_search_even_beside_a_good_one(cause):
    with pytest.raises(InputError, match=f"^bad: .*{cause}"):
        read({"good": LIST, "bad": REFUSALS[cause]()})


def test_an_archive_with_nothing_to_search_says_what_it_holds():
    with pytest.raises(InputError, match=r"no spectrum to search.*31P"):
        read({"a.zip": zipped(bruker_folder(nucleus="31P"))})


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        *((encoding, "δ −2.5, 27.9 (2 × CH₂)") for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-32")),
        ("utf-8", "27.9\u2009141.6"),
        ("utf-8", "δ 1"),
        ("utf-16", "27.9\t1\r\n"),
        ("latin-1", "ppm\tHöhe\r\n27.9\t1\r\n"),
        ("cp1252", "7.20–7.31 (m, 2 × CH), 25 °C"),
    ],
)
def test_usual_encodings_are_read(encoding, text):
    assert text_of(text.encode(encoding)) == text


ARCHIVES = [zipped({"a/b.txt": LIST * 3}), gzip.decompress(tarred({"b.txt": LIST}))[:1024]]


@given(st.sampled_from(ARCHIVES), st.dictionaries(st.integers(0, 520), st.integers(0, 255), min_size=1))
def test_a_damaged_archive_is_never_a_fault(archive, changes):
    damaged = bytearray(archive)
    for place, byte in changes.items():
        damaged[place % len(damaged)] = byte
    with suppress(InputError):
        assert read({"a": bytes(damaged)})[0]


def test_an_outline_keeps_every_extreme_in_its_place():
    ppm, intensity = np.linspace(0, 200, 100_001), np.zeros(100_001)
    intensity[[25_001, 75_003]] = 2, -1
    outline = outline_of(Trace("APT", ppm, intensity), offset=1.0)
    axis = np.linspace(outline.first_ppm, outline.last_ppm, len(outline.heights))
    assert axis[[np.argmax(outline.heights), np.argmin(outline.heights)]] == pytest.approx([51, 151], abs=0.03)
    assert max(outline.heights) == -2 * min(outline.heights)


def test_every_real_file_is_read_or_refused_with_a_sentence(shared):
    folder = shared / "data/files"
    for row in csv.DictReader((folder / "manifest.tsv").read_text().splitlines(), delimiter="\t"):
        try:
            understand(Query(), uploads_from([folder / row["path"]]))
            refusal = None
        except InputError as error:
            refusal = str(error)
        assert refusal is None or (row["graded"] == "no" and refusal.endswith(".")), (row["path"], refusal)


@pytest.mark.parametrize("mark", [".mimetype", "mimetype"])
def test_an_nmrium_archive_gives_its_spectra_and_its_version_is_no_shift(mark):
    archive = {
        mark: b"chemical/x-nmrium+zip",
        "META-INF/VERSION": b"1",
        "index.txt": b"data/a8a2792b-1d59/\n    ester/13C_600.csv (embedded)\n",
        "state.json": b'{"data": {"spectra": [{"selector": {"files": ["ester/13C_600.csv"]}}]}}',
        "data/a8a2792b-1d59/ester/13C_600.csv": LIST,
    }
    assert read({"ester.nmrium.zip": zipped(archive)})[0] == [SHIFTS]


@pytest.mark.parametrize("form", ["```json\n%s\n```\n", "// from the notebook\r\n%s", "# ester\n\n%s"])
def test_json_in_a_fence_or_under_a_comment_is_still_json(form):
    query = '{"limit": 5, "spectra": [{"kind": "13C", "shifts": [14.2, 21.0, 60.5, 171.4]}]}'
    shifts, account = read({}, form % query)
    assert (shifts, account.spectra[0].format) == ([SHIFTS], "JSON query")


def test_a_sample_name_is_the_same_however_its_accents_are_encoded():
    table = "Sample,ppm\ncaf\u00e9ine,27.9\ncafe\u0301ine,141.6\narene,21.5\n"
    assert [sample.label for sample in split_samples([Upload("a.csv", table.encode())])] == ["caf\u00e9ine", "arene"]
