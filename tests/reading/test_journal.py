"""The texts here are synthetic: they imitate how papers write, and describe no measured spectrum."""

import contextlib
import textwrap
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from search_engine.errors import InputError
from search_engine.reading.journal import MAX_CHARACTERS, looks_like_journal, read_journal
from search_engine.recording import Unused
from search_engine.spectrum import Spectrum

PROTONS = "7.90 (dd, J = 8.5, 5.5 Hz, 2H), 7.20–7.10 (m, 2H), 2.55 (s, 3H)"
CARBONS = "196.1, 165.5 (d, J = 254.0 Hz), 130.7 (2C), 26.2"
PARAGRAPH = f"1H NMR (400 MHz, CDCl3) δ {PROTONS}; 13C NMR (101 MHz, CDCl3) δ {CARBONS}."
EXPECTED = [("1H", [7.9, 7.15, 2.55], [2, 2, 3]), ("13C", [196.1, 165.5, 130.7, 26.2], [None, None, 2, None])]


def summary(text):
    return [(part.kind, part.shifts, part.counts) for part in read_journal(text) if isinstance(part, Spectrum)]


def carbons(text):
    (spectrum,) = read_journal(f"13C NMR (100 MHz, CDCl3) δ {text}")
    return spectrum


@pytest.mark.parametrize(
    ("proton_header", "carbon_header"),
    [
        ("¹H NMR (400 MHz, CDCl₃): δ =", "¹³C{¹H} NMR (100.6\u2009MHz, CDCl₃): δ ="),
        ("1H-NMR (CDCl3, 400.13 MHz) d:", "13C-NMR (CDCl3, 100.6 MHz) d:"),
        ("δH (400 MHz; CDCl3; Me4Si)", "δC (100 MHz; CDCl3; Me4Si)"),
        ("dH (400 MHz, CDCl3)", "dC (100 MHz, CDCl3)"),
        ("1H NMR (400 MHz, CDCl3 (7.26 ppm)) δ", "13C NMR (CDCl3, δ 77.16) δ"),
        ("1H NMR, CDCl3 (δ 7.26), δ", "13C NMR [100 MHz, CDCl3 = 77.0 ppm]"),
        ("1H NMR, 400.1 MHz, CDCl3 at 7.26 ppm: δ", "13C NMR, CDCl3 = 77.16 ppm, 298.1 K, δ"),
        ("1 H NMR (CDCl 3 ) \uf064", "13 C NMR (CDCl 3 ) \uf064"),
        ("<sup>1</sup>H NMR (CDCl<sub>3</sub>)", "$^{13}$C NMR (CDCl$_3$) $\\delta$"),
        ("RMN 1H (CDCl3):", "NMR 13C (CDCl3):"),
        ("1h nmr (cdcl3)", "13c nmr (cdcl3)"),
        ("H NMR (CDCl3)", "C13-NMR (CDCl3)"),
        ("1H (400 MHz, CDCl3)", "13C:"),
        ("1H{19F} NMR (CDCl3, 25 °C", "13C{1H, 19F} NMR (DEPT-135, CDCl3)"),
        ("(400 MHz, CDCl3) δ", "(100 MHz, CDCl3) δ"),
        ("1H NMR (CDCl3)", "1H NMR (CDCl3)"),
    ],
)
def test_headers(proton_header, carbon_header):
    text = f"{proton_header} {PROTONS}. {carbon_header} {CARBONS}"
    assert looks_like_journal(text)
    assert summary(text) == EXPECTED
    assert read_journal(text)[0].solvent == "CDCl3"


@pytest.mark.parametrize(
    "other",
    [
        "HRMS (ESI) m/z: [M + H]+ calcd for C8H8FO 139.0554, found 139.0551.",
        "IR (neat): 3026, 1680, 747, 398 cm–1.",
        "Anal. Calcd for C8H7FO: C, 69.56; H, 5.11. Found: C, 69.50; H, 5.10.",
        "EIMS 138 (100), 123.1 (20), 95.0 (12).",
        "[α]D20 = −12.5 (c 1.0, CHCl3); mp 101.5–102.5 °C; Rf 0.35.",
        "Compound 3 (0.25 g, 1.2 mmol) was isolated as a white solid in 85.5% after 2.5 h.",
        "19F NMR (376 MHz, CDCl3) δ −105.4.",
        "31P{1H} NMR δ 22.8.",
        "HMBC: δH 2.55/δC 196.3.",
    ],
)
def test_other_data_give_no_shifts(other):
    assert summary(f"{PARAGRAPH} {other}") == EXPECTED
    assert summary(f"{other} {PARAGRAPH}") == EXPECTED


def test_other_nuclei_are_named():
    assert read_journal(f"{PARAGRAPH} δF −105.4")[-1].what == "19F"
    with pytest.raises(InputError, match="only 19F"):
        read_journal("19F NMR δ −105.4")


@pytest.mark.parametrize("width", range(12, 90, 7))
def test_line_breaks_change_nothing(width):
    text = textwrap.fill(PARAGRAPH, width)
    assert looks_like_journal(text)
    assert summary(text) == EXPECTED


def test_content_names_the_nucleus():
    assert summary(f"{PROTONS}\n{CARBONS}") == EXPECTED
    assert summary(f"{CARBONS}\n{PROTONS}") == EXPECTED[::-1]
    with pytest.raises(InputError, match="could be 1H or 13C"):
        read_journal("δ 15.2, 8.1")
    assert read_journal("δ 15.2, 8.1", "13C")[0].kind == "13C"


@pytest.mark.parametrize(
    ("text", "shifts"),
    [
        ("162.1 (d, J = J = 245.1 Hz), 21.0", [162.1, 21.0]),
        ("144.7 (dd, 242.4, 12.6), 21.0", [144.7, 21.0]),
        ("162.1 d, 1JCF = 245.1 Hz, 130.0 d J 8.1, 21.0", [162.1, 130.0, 21.0]),
        ("162.1 (d, J = 245.1 Hz, 130.0 (d, J = 8.1 Hz), 21.0", [162.1, 130.0, 21.0]),
        ("162.1 d, J = 245.1, 12.1 Hz), 21.0", [162.1, 21.0]),
        ("163.5 and 161.1 (d, J = 245 Hz), 21.0", [162.3, 21.0]),
        ("128.4, 128.3 (d, J = 8.0 Hz)", [128.4, 128.3]),
        ("132.4–132.6, 129.0–126.0 (ArC), 120.0–118.0 (m, CF2)", [132.5, 129.0, 126.0, 119.0]),
        ("18.1, −4.5, –4.7, - 5.0", [18.1, -4.5, -4.7, -5.0]),
        ("170,1, 128,35; 21,0", [170.1, 128.35, 21.0]),
        ("170.1,128.3,21.0", [170.1, 128.3, 21.0]),
        ("161, 158, 87 and 9", [161, 158, 87, 9]),
        ("127.88.124.56, 29. 57, 14.0ppm", [127.88, 124.56, 29.57, 14.0]),
        ("170.1, 128.3,\nS12\n13\n21.0, 14.1", [170.1, 128.3, 21.0, 14.1]),
        ("170.1, 77.16 (CDCl3), 29.7 (grease), 21.0", [170.1, 21.0]),
        ("129.8 (C-3,5), 126.7 (C-2, 6), 25.4/25.3 (C-9)", [129.8, 126.7, 25.4, 25.3]),
        ("170.1, 21.0. The data agree with ref. 12. See Section 2.3 for details.", [170.1, 21.0]),
    ],
)
def test_carbon_shifts(text, shifts):
    assert carbons(text).shifts == shifts


@pytest.mark.parametrize(
    "note",
    ["(2C)", "(2 C, C-3)", "(2 × CH)", "(2xCH)", "(CH × 2)", "× 2", "(×2)", "(two carbons)", "(d, J = 8 Hz, 2C)"],
)
def test_carbon_counts(note):
    assert carbons(f"128.3 {note}, 55.0 (C-2), 30.1 (2-CH3), 21.0 (d, 2JCF = 21 Hz)").counts == [2, None, None, None]


@pytest.mark.parametrize(
    ("text", "hydrogens"),
    [
        ("139.2 (C), 128.0 (2 × CH), 60.1 (OCH2), 21.0 (Ar-CH3), 140.0 (Cq)", [0, 1, 2, 3, 0]),
        ("211.5 (s, C-1), 74.0 (d), 44.6 (t), 14.8 (q)", [0, 1, 2, 3]),
        ("139.2 (s), 128.3 (s), 124.0 (q, J = 272 Hz), 21.0 (s)", None),
        ("162.0 (d), 139.2 (s), 130.0 (d), 115.0 (d)", None),
        ("170.0 (COCH3), 159.0 (OMe), 61.0 (CH2CH3), 26.0 (C(CH3)3), 128.0 (2C), 127.0 (C)", None),
        ("126.4 (CH and C), 30.0 (CH/CH3)", [None, [1, 3]]),
    ],
)
def test_carbon_types_only_where_they_are_sure(text, hydrogens):
    assert carbons(text).hydrogens == hydrogens


def test_a_dept_list_is_marked():
    full, dept = read_journal("13C NMR δ 170.1, 60.2, 21.0. DEPT-135: δ 60.2 (CH2), 21.0 (CH3)")
    assert (full.protonated_only, dept.protonated_only, dept.hydrogens) == (False, True, [2, 3])


@pytest.mark.parametrize(
    ("text", "shifts", "counts"),
    [
        ("4.50 (1H, sept, J 6.1), 1.90 (quint, 2 H), 8.00 (br s, NH)", [4.5, 1.9, 8.0], [1, 2, None]),
        ("7.26 d (2H, H-2, J 8.0 Hz), 2.10 s (3H, 4-CH3)", [7.26, 2.1], [2, 3]),
        ("7.41 7.29 (m, 8H), 1.7~1.8 (m, 1H), 2.41 -2.33 (m,2H)", [7.35, 1.75, 2.37], [8, 1, 2]),
        ("4.95 and 5.09 (1H each, s), 1.8, 2.2 (2s, 4H)", [4.95, 5.09, 1.8, 2.2], [1, 1, None, None]),
        ("6.76 (d, 0.2H), 5.10 (s, 6-H), 12 (br s, 1H)", [6.76, 5.1, 12], [None, None, 1]),
        ("7,26 (d, J = 7,1 Hz, 2H), 1,56 (s, H2O), −2,80 (s, 2H)", [7.26, -2.8], [2, 2]),
    ],
)
def test_protons(text, shifts, counts):
    assert summary(f"1H NMR δ {text}") == [("1H", shifts, counts)]


def test_prose():
    text = "The 13C NMR spectrum of 3 showed 17 signals: an ester (δ 172.2) and two methyls at δC 22.3 and 11.7 ppm."
    assert summary(text) == [("13C", [172.2, 22.3, 11.7], None)]


def test_two_compounds_are_never_merged():
    protons, *others = read_journal(f"1H NMR δ 9.10 (s, 1H). Compound 4: {PARAGRAPH}")
    assert protons.shifts == [9.1]
    assert [type(part) for part in others] == [Unused, Unused]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1H and 13C NMR data, see Table 1 and Table 2", "no 1H or 13C shifts"),
        ("13C NMR δ 170,1,128,3,21,0", "decimal comma"),
        ("13C NMR δ " + "21.0, " * 2001, "2,000 peaks"),
        ("x" * (MAX_CHARACTERS + 1), "too long"),
    ],
    ids=["no shifts", "commas", "peaks", "length"],
)
def test_refusals_name_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        read_journal(text)


@pytest.mark.parametrize(
    "text",
    [
        "170.1, 128.3, 21.0",
        "13C NMR peaks\nppm,intensity\n170.1,20.5\n128.3,80.1\n21.0,55.0",
        "13C NMR (100.6 MHz)\nppm, height\n170.1, 20.5\n128.3, 80.1\n21.0, 55.0",
        "13C NMR, sample 2.1\nppm\theight\n170.1\t20.5\n128.3\t80.1\n21.0\t55.0",
        "position\tδC\tδH (J in Hz)\n1\t39.2\t1.65 (m), 1.02 (m)\n2\t27.1\t1.80 (m)\n3\t79.0\t3.20 (dd, 11.0, 4.5)",
        "δC δH\n39.2 1.65 (m)\n27.1 1.80 (m)",
        "##TITLE= 13C NMR δ 170.1\n##JCAMP-DX= 5.01",
    ],
)
def test_tables_and_plain_lists_are_left_to_their_readers(text):
    assert not looks_like_journal(text)


@pytest.mark.parametrize(
    "unit",
    ["(", "1", " ", "1,", "1.1-", "J=1,", "δ", "1H NMR ", "1H{", "(1.1, ", "δH 1.1 δC 30.1 ", "MS δ", "_{", "1.1\n"],
)
def test_hostile_text_takes_little_time(unit):
    start = time.process_time()
    looks_like_journal(unit * (1_000_000 // len(unit)))
    with contextlib.suppress(InputError):
        read_journal(unit * (MAX_CHARACTERS // len(unit)))
    assert time.process_time() - start < 10  # of CPU; backtracking would take hours


PIECES = [*PARAGRAPH.split(" "), *"()[]{},;.-/×\n δ0٣²", "δH", "δC", "DEPT-90", "0C", "999H", "and", "HSQC", "0 MHz"]


@settings(derandomize=True, max_examples=400, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=40), st.sampled_from(["", " "]))
def test_only_input_errors_escape(pieces, separator):
    text = separator.join(pieces)
    looks_like_journal(text)
    with contextlib.suppress(InputError):
        assert isinstance(read_journal(text)[0], Spectrum)


@pytest.mark.parametrize(("name", "protons", "lines"), [("2C", 12, 14), ("cf_coupling", 18, 19), ("times2", 26, 25)])
def test_real_texts(shared, name, protons, lines):
    first, second = read_journal((shared / f"data/files/journal/{name}.txt").read_text(encoding="utf-8"))
    assert (sum(first.counts), len(second.shifts)) == (protons, lines)


def test_a_misprint_is_named_and_the_rest_is_read():
    spectrum, misprint = read_journal("1H NMR δ 8.10 (s, 1H), 72.6 (s, 1H), 2.10 (s, 3H)")
    assert (spectrum.shifts, misprint.what) == ([8.1, 2.1], "72.6 ppm")


@pytest.mark.parametrize("between", ["; δ ", "; (100 MHz, CDCl3) "])
def test_a_carbon_list_that_lost_its_header(between):
    assert summary(f"1H NMR δ {PROTONS}{between}{CARBONS}") == EXPECTED
