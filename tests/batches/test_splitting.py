import io
import json

import pytest
from openpyxl import Workbook

from search_engine.errors import InputError
from search_engine.limits import MAX_SAMPLES
from search_engine.reading import Upload, read_query
from search_engine.reading.samples.splitting import split_samples
from tests.synthetic_uploads import zipped

A, B = [14.2, 21.0, 171.4], [25.6, 68.0]


def split(content, name="samples.csv"):
    return split_samples([Upload(name, content.encode() if isinstance(content, str) else content)])


def shifts(samples):
    assert [sample.error for sample in samples if sample.error] == []
    return {each.label: [sorted(s.shifts) for s in read_query(each.query, each.files).spectra] for each in samples}


@pytest.mark.parametrize(
    "table",
    [
        "sample,13C\na,14.2 21.0 171.4\nb,25.6 68.0",
        'Sample ID,Shifts,Yield\na,"14.2, 21.0, 171.4",80\nb,"25.6, 68.0",45',
        "name,shifts\na,14.2,21.0,171.4\nb,25.6,68.0",
        "Monday's run\r\n\r\nSAMPLE;δC\r\na;14,2 21,0 171,4\r\n;\r\nb;25,6 68,0\r\n",
        'compound\tNMR\na\t13C NMR (CDCl3) δ 171.4, 21.0, 14.2.\nb\t"13C NMR (CDCl3) δ 68.0, 25.6."',
        "sample,shift 1,shift 2,shift 3\na,14.2,21.0,171.4\nb,25.6,68.0,",
        "sample,ppm,intensity\na,14.2,5\nb,25.6,9\na,21.0,4\na,171.4,2\nb,68.0,9",
        "sample;ppm\na;14,2\n;21,0\n;171,4\nb;25,6\n;68,0",
        "sample,13C,mg\na,14.2 21.0 171.4,5\nb,25.6 68.0,7\nTotal,,12",
        "no.,sample,ppm\n1,a,14.2\n2,a,21.0\n3,a,171.4\n4,b,25.6\n5,b,68.0\nTOTAL:,,300.2\n,Mean,60.04",
        "id,ppm\na,14.2\na,21.0\na,171.4\nb,25.6\nb,68.0",
    ],
)
def test_tables_as_people_write_them(table):
    assert shifts(split(table)) == {"a": [A], "b": [B]}


def test_a_workbook_with_a_column_for_each_nucleus():
    book = Workbook()
    book.active.append(["Sample", "Solvent", "13C", "1H"])
    book.active.append([7, "DMSO-d6", "8.1 9.2 10.3", "1.2 2.0 4.1"])
    book.save(file := io.BytesIO())
    [sample] = split(file.getvalue(), "run.xlsx")
    spectra = read_query(sample.query, sample.files).spectra
    assert {(each.kind, each.solvent, *sorted(each.shifts)) for each in spectra} == {
        ("13C", "DMSO-d6", 8.1, 9.2, 10.3),
        ("1H", "DMSO-d6", 1.2, 2.0, 4.1),
    }


def test_a_table_that_names_its_peaks_is_one_sample():
    assert shifts(split("Name,ppm\nA,14.2\nB,21.0\nC,171.4")) == {"samples.csv": [A]}


@pytest.mark.parametrize("table", ["sample,13C,1H\na,14.2,21.0,171.4,1.2", "sample,ppm\na,14,2\na,21,0"])
def test_commas_that_would_shift_the_columns_are_refused(table):
    assert "Line 2 has more cells than the header" in split(table)[0].error


@pytest.mark.parametrize(
    ("paths", "expected"),
    [
        (["run/s10.txt", "run/s2.txt", "__MACOSX/run/._s2.txt"], {"s2.txt": 1, "s10.txt": 1}),
        (["a/10/acqus", "a/10/pdata/1/1r", "a/11/acqus", "b/10/acqus"], {"a": 3, "b": 1}),
        (["a/1H/x.jdx", "a/13C/x.jdx", "b/x.csv", "b/y.csv"], {"a": 2, "b": 2}),
        (["mon/a/10/acqus", "mon/b/10/acqus", "tue/a/10/acqus"], {"mon/a": 1, "mon/b": 1, "tue": 1}),
        (["x/10/acqus", "x/10/fid", "x/10/pdata/1/1r"], {"10": 3}),
        (["x/10/acqus", "x/20/acqus"], {"10": 1, "20": 1}),
    ],
)
def test_folders(paths, expected):
    samples = split(zipped(dict.fromkeys(paths, b"14.2 21.0")), "upload.zip")
    assert [(sample.label, len(sample.files)) for sample in samples] == list(expected.items())


def test_a_bad_line_fails_alone():
    lines = [json.dumps({"id": 1, "text": "14.2"}), "{broken", "", '{"id": "n\\u0000", "text": 5}', '{"text": "21.0"}']
    samples = split("\ufeff" + "\r\n".join(lines), "q.jsonl")
    outcomes = [(1, False), ("q.jsonl:2", True), ("n\\x00", True), ("q.jsonl:5", False)]
    assert [(sample.label, bool(sample.error)) for sample in samples] == outcomes


def test_the_limit_is_exact():
    line = '{"text": "14.2"}\n'
    assert len(split(line * MAX_SAMPLES, "q.jsonl")) == MAX_SAMPLES >= 1000
    with pytest.raises(InputError, match="more than 2,000 samples"):
        split(line * (MAX_SAMPLES + 1), "q.jsonl")


def test_the_solvent_of_a_sample_wins_over_that_of_the_batch():
    own, other = split("sample,solvent,13C\na,D2O,1.0 2.0 30.0\nb,,1.0 2.0 30.0")
    assert [each.query_with({"solvent": "CDCl3"})["solvent"] for each in (own, other)] == ["D2O", "CDCl3"]
