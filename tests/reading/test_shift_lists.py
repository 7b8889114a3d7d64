import pytest
from hypothesis import given
from hypothesis import strategies as st

from search_engine.errors import InputError
from search_engine.query import Query
from search_engine.reading import Upload, read_query


def read(text, **options):
    (spectrum,) = read_query(Query(text=text, **options)).spectra
    return spectrum


@pytest.mark.parametrize(
    "text",
    [
        "-2.5 27.9 141.6",
        "-2.5,27.9,141.6",
        "−2.5; 27.9; 141.6 ppm",
        "δ -2.5, 27.9, 141.6.",
        "-2,5 27,9 141,6",
        "-2,5, 27,9, 141,6",
        '"-2,5"\r\n"27,9"\r\n"141,6"\r\n',
        "Sample 7, 13C NMR at 100.6 MHz\n\nshift (ppm),\n-2.5,\n,\n27.9,\n141.6,",
        "-2.5, 27.9,\n141.6\n# 77.16 left out",
    ],
)
def test_a_list_reads_the_same_however_it_is_written(text):
    assert read(text).shifts == [-2.5, 27.9, 141.6]


@pytest.mark.parametrize("text", ["27.9Q 141.6 d 155.3", "27.9 (q), 141.6 (d), 155.3", "27,9;Q\n141,6;D\n155,3;"])
def test_multiplicities_give_hydrogen_counts(text):
    assert read(text).hydrogens == [3, 1, None]


def test_proton_multiplicities_are_not_hydrogen_counts():
    spectrum = read("1.26 t, 2.05 s, 4.12 q")
    assert (spectrum.kind, spectrum.hydrogens) == ("1H", None)


def test_a_chosen_nucleus_and_solvent_are_used():
    spectrum = read("6.5", nucleus="13C", solvent="C6D6")
    assert (spectrum.kind, spectrum.solvent) == ("13C", "C6D6")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" \n", "empty"),
        (",,", "no shifts"),
        ("caffeine", "“caffeine” on line 1 is not a number"),
        ("27.9\n3O.1", "“3O.1” on line 2"),
        ("peaks 27.9\n141.6", "“peaks” on line 1"),
        ("NaN\n27.9", "NaN"),
        ("shift\n#DIV/0!\n27.9", "“#DIV/0!” on line 2"),
        ("27.9 inf", "outside the range"),
        ("27.9 15530", "15530 ppm is outside"),
        ("27,9,141,6", "decimal comma"),
        ("27,9 141.6", "decimal comma"),
        ("155.3 27.9\n33.5 141.6", "table"),
        ("7.2 15.4", "Choose the nucleus"),
        ("30.1 " * 2001, "limit"),
        ('{"spectra": [', "not valid JSON"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_input_names_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_a_json_file_brings_its_options_and_the_callers_win():
    file = Upload("q.json", b'\xef\xbb\xbf{"id": "s7", "limit": 3, "solvent": "D2O", "text": "27.9"}')
    query = read_query(Query(limit=5), [file])
    assert (query.id, query.limit, query.spectra[0].solvent) == ("s7", 5, "D2O")


@given(st.lists(st.integers(-5000, 30000), min_size=1), st.sampled_from([" ", ",", ", ", ";", "\t", "\r\n"]))
def test_every_shift_written_is_read(hundredths, separator):
    shifts = [number / 100 for number in hundredths]
    assert read(separator.join(map(str, shifts)), nucleus="13C").shifts == shifts


@given(st.text('0123456789.,;-+eEsdq δ\n{}"#²٣'))
def test_any_text_gives_spectra_or_a_message(text):
    try:
        outcome = read_query(Query(text=text)).spectra
    except InputError as error:
        outcome = str(error)
    assert outcome


def test_a_list_titled_13c_is_not_searched_as_1h():
    with pytest.raises(InputError, match="Choose the nucleus"):
        read("13C shifts\n1.9\n6.4")
    assert read("13C shifts\n1.9\n116.4").kind == "13C"


def test_each_file_keeps_its_own_nucleus_and_solvent():
    files = [
        Upload("a.json", b'{"text": "1.9 6.4", "nucleus": "13C", "solvent": "D2O", "limit": 3}'),
        Upload("b.json", b'{"text": "1.9 6.4", "nucleus": "1H", "solvent": "CDCl3", "limit": 4}'),
        Upload("c.txt", b"1.9 6.4"),
    ]
    query = read_query(Query(), files)
    assert [(each.kind, each.solvent) for each in query.spectra] == [("13C", "D2O"), ("1H", "CDCl3"), ("1H", None)]
    assert query.limit == 3
    assert {each.solvent for each in read_query(Query(solvent="C6D6"), files).spectra} == {"C6D6"}


def test_kind_and_nucleus_may_be_in_lower_case():
    assert read('{"spectra": [{"kind": "hsqc", "shifts": [[3.4, 27.9]]}]}').kind == "HSQC"
    assert read('{"text": "1.9 6.4", "nucleus": "13c"}').kind == "13C"


@pytest.mark.parametrize(
    "content", [rb'{"\ud800": 1}', rb'{"text": "27.9", "libraries": ["\ud800"]}', rb'{"text": "27.9", "id": "\u0000"}']
)
def test_text_that_cannot_be_stored_is_refused_in_a_file_too(content):
    with pytest.raises(InputError, match="broken Unicode"):
        read_query(Query(), [Upload("query.json", content)])
