"""Every table here is synthetic: made-up shifts, laid out as programs and papers lay them out."""

import io
import subprocess
import sys
import zipfile
from contextlib import suppress
from datetime import date

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from search_engine.errors import InputError
from search_engine.reading.tables import read_table_text, read_topspin_xml, read_workbook

CARBONS = [171.2, 128.4, 77.9, 60.5, 21.1, 14.2]
HEIGHTS = [3.1, 9.5, 4.2, 8.8, 7.5, 9.1]
PAIRS = [(7.31, 128.4), (4.12, 60.5), (1.26, 14.2)]


def one(text, name="", nucleus=None):
    (part,) = read_table_text(text, name, nucleus)
    return part


def by_kind(parts):
    return {getattr(part, "kind", None) or part.what: part for part in parts}


def carbon_table(header, row):
    peaks = enumerate(zip(CARBONS, HEIGHTS, strict=True), 1)
    rows = [row.format(n=n, c=c, i=i, hz=round(c * 100.61, 2), big=i * 1e6) for n, (c, i) in peaks]
    return "\n".join([header, *rows])


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("ppm,intensity", "{c},{i}"),
        ("Intensity;Shift (ppm)", "{i};{c}"),
        ("sep=;\nSample 7\n\nNo.;δC;Height", "{n};{c};{i}"),
        ("\tppm\tIntensity\tWidth\tType", "{n}\t{c}\t{i}\t1.5\tCompound"),
        ("ppm\tIntensity\tWidth\tType", "{n}\t{c}\t{i}\t1.5\tCompound"),
        ("Peak\tν(F1) [ppm]\tν(F1) [Hz]\tIntensity [abs]", "{n}\t{c}\t{hz}\t{big:,.2f}"),
        ("DU=/v, NAME=x\nF1=9.0ppm, F2=0.0ppm\n #  ADDRESS  FREQUENCY  INTENSITY\n [Hz] [PPM]", "{n} 9.5 {hz} {c} {i}"),
        ("INDEX FREQUENCY PPM HEIGHT", "{n} {hz} {c} {i}"),
        ("| atom | δ (ppm) |\n|---|---|", "| C-{n} | {c} |"),
        ("Solvent,CDCl3\nFrequency,100.61\nppm,height", "{c},{i}"),
        ("C δC", "{n} {c}"),
        ("Position,δC exp.,δC calc.", "{n},{c},{i}"),
        ("13C NMR, CDCl3", "{c},"),
        ("", "{c},{i}"),
        ("", "{n} {c}"),
        ("", "C{n}\t{c}"),
        ("", "{n} {hz} {c} {big}"),
        ("", "{c};{i}"),
    ],
)
def test_only_the_shift_column_is_read_as_shifts(header, row):
    spectrum = one(carbon_table(header, row))
    assert (spectrum.kind, sorted(spectrum.shifts)) == ("13C", sorted(CARBONS))


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("1H,13C", "{h},{c}"),
        ("13C;1H", "{c};{h}"),
        ("", "{c}\t{h}"),
        ("", "{h}, {c}"),
        ("", "{n} {h} {c} 1e6"),
        ("f2 (ppm) f1 (ppm) Intensity", "{h} {c} 5.5"),
        ("  Assignment   w1   w2   Data Height\n", "  ?-?  {c}  {h}  81234"),
        (
            "# PEAKLIST_DIMENSION 2\n  #  F2#  F1#  F2[ppm]  F1[ppm]  Intensity  Annotation",
            "{n} 9.5 8.5 {h} {c} 7 at 4",
        ),
    ],
)
@pytest.mark.parametrize("decimal", ".,")
def test_an_hsqc_reads_the_same_in_any_layout(header, row, decimal):
    if decimal == "," and "," in row:
        row = row.replace(" ", "").replace("{h}", '"{h}"').replace("{c}", '"{c}"')
    rows = [row.format(n=n, h=h, c=c).replace(".", decimal) for n, (h, c) in enumerate(PAIRS, 1)]
    assert sorted(one("\n".join([header, *rows])).shifts) == sorted(PAIRS)


PAPER = [
    ["position", "δC, type", "δH (J in Hz)"],
    ["1", "38.5, CH2", "1.62, m"],
    ["", "", "1.05, dd (12.5, 4.0)"],
    ["2", "171.2, C", ""],
    ["3a", "79.0, CH", "3.20, dd (11.0, 4.5)"],
    ["4", "9.8, CH3", "0.91, d (6.5)"],
    ["3-OH", "", "5.10, br s"],
]


@pytest.mark.parametrize("order", [(0, 1, 2), (0, 2, 1)])
@pytest.mark.parametrize("separator", ["\t", " ", ";"])
def test_a_papers_table_gives_carbons_pairs_and_protons(separator, order):
    rows = [separator.join(row[index] for index in order) for row in PAPER]
    text = "\n".join(["Table 1. 1H and 13C NMR data and HMBC correlations of 3 in CD3OD", *rows, "a At 500 MHz."])
    found = by_kind(read_table_text(text))
    assert (found["13C"].shifts, found["13C"].hydrogens) == ([38.5, 171.2, 79.0, 9.8], [2, 0, 1, 3])
    assert found["HSQC"].shifts == [(1.62, 38.5), (1.05, 38.5), (3.2, 79.0), (0.91, 9.8)]
    assert found["1H"].shifts == [1.62, 1.05, 3.2, 0.91, 5.1]
    assert found["13C"].solvent == "CD3OD"


@pytest.mark.parametrize(
    ("cell", "shifts"),
    [
        ("1.62 m; 1.05 m", [1.62, 1.05]),
        ("1.62 (m), 1.05 (m)", [1.62, 1.05]),
        ("1.62, 1.05", [1.62, 1.05]),
        ("1.62 dd 11.0, 4.5", [1.62]),
        ("1.62 (1H, d, J = 7.0 Hz)", [1.62]),
        ("1.60–1.64, m", [1.62]),
        ("1.62a", [1.62]),
    ],
)
def test_coupling_constants_are_never_shifts(cell, shifts):
    found = by_kind(read_table_text(f"no.\tδC\tδH\n1\t38.5\t{cell}\n2\t171.2\t-"))
    assert found["HSQC"].proton_shifts == shifts


def test_full_width_characters_are_read():
    assert one("ppm，height\n２７．９，５\n１４１．６，６").shifts == [27.9, 141.6]


def test_two_lists_side_by_side_are_not_pairs():
    found = by_kind(read_table_text("1H,13C\n4.12,171.2\n2.05,60.5\n1.26,21.1\n,14.2"))
    assert {kind: len(part.shifts) for kind, part in found.items()} == {"13C": 4, "1H": 3}


def test_sections_are_read_apart_and_an_hmbc_is_set_aside():
    found = by_kind(read_table_text("13C\n171.2\n60.5\n1H\n4.12\n1.26\nHSQC\n60.5 4.12\nHMBC\n171.2 4.12\n60.5 1.26"))
    assert list(found) == ["13C", "1H", "HSQC", "HMBC"]
    assert (found["1H"].shifts, found["HSQC"].shifts) == ([4.12, 1.26], [(4.12, 60.5)])


@pytest.mark.parametrize(
    "text",
    ["nucleus,shift\n13C,60.5\n1H,4.12\n13C,14.2", "C-1 60.5\nH-1 4.12\nC-2 14.2", "13C: 60.5, 14.2\n1H: 4.12"],
)
def test_nuclei_in_one_list_are_told_apart(text):
    assert {part.kind: part.shifts for part in read_table_text(text)} == {"13C": [60.5, 14.2], "1H": [4.12]}


def test_splitting_in_a_decoupled_spectrum_is_no_carbon_type():
    assert one("ppm,mult\n60.5,t\n14.2,q").hydrogens == [2, 3]
    assert one("ppm,mult\n60.5,s\n14.2,s").hydrogens is None
    assert one("ppm,mult,J (Hz)\n162.5,d,245\n115.2,d,21").hydrogens is None


def test_protein_and_homonuclear_lists_are_set_aside():
    assert "nucleus" in one("Assignment w1 w2\nG2N-H 110.2 8.31\nA3N-H 123.9 8.12").what
    assert "1H-1H" in one("f2 (ppm),f1 (ppm)\n4.12,1.26\n1.26,4.12").what


@pytest.mark.parametrize(
    "text", ["17.6;0.0Q;9|17.6;0.0Q;8|141.6;0.0D;0|", "17.6Q;0.5\n141.6D;0.8", "17.6 CH3\n141.6 CH"]
)
def test_carbon_types_beside_shifts(text):
    assert (one(text).shifts, one(text).hydrogens) == ([17.6, 141.6], [3, 1])


def test_dept_is_known_by_name_title_or_signs():
    assert one("128.4\n77.9", "x_dept90.csv").hydrogens == [1, 1]
    assert one("DEPT-135\n128.4\n60.5").protonated_only
    assert not one("13C and DEPT\n171.2\n60.5").protonated_only
    signed = one("128.4,900\n60.5,-800\n30.2,-850\n14.2,950", "dept135.csv")
    assert dict(zip(signed.shifts, signed.hydrogens, strict=True))[60.5] == 2


def test_integrals_count_only_when_they_are_numbers_of_protons():
    assert one("ppm,Integral\n4.12,2.03\n1.26,2.96").counts == [2, 3]
    assert one("ppm,Integral\n4.12,1.00\n1.26,1.50").counts is None
    assert one("4.12 q 7.1 2H\n1.26 s 3H").counts == [2, 3]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("155.3 27.9\n33.5 141.6\n107.6 29.7", "nothing says which"),
        ("155.3 33.5\n151.7 29.7\n148.7 27.9\n141.6 20.1\n107.6 14.0", "nothing says which"),
        ("15530.2 0.5\n2790.1 0.9", "nothing says which"),
        ("Hz,intensity\n15530.2,0.5\n2790.1,0.9", "no column in ppm"),
        ("no.,δC,δC\n1,27.9,28.1\n2,141.6,140.2", "several compounds"),
        ("no. δC δH δC δH\n1 27.9 1.20 m 28.1 1.25 m", "several compounds"),
        ("1H,13C\n4.12,171.2\n2.05,171.2\n1.26,60.5\n4.12,14.2", "HMBC"),
        ("ppm,height\n27.9,5\n#REF!,6", "“#REF!” on line 3"),
        ("ppm,height\n#DIV/0!,5\n27.9,6", "“#DIV/0!” on line 2"),
        ("ppm,height\n27.9,5\n3O.1,6", "“3O.1” on line 3"),
        ("ppm,height\n27.9,5\nsample two\n30.1,6", "line 3 interrupts"),
        ("first\nppm,height\n27.9,5\nsecond\nppm,height\n30.1,6", "line 4 interrupts"),
        ("ppm,height\n171,2,3,5\n60,5,8,1", "decimal comma"),
        ("name ppm height\na 27.9 5.5\n141.6 6.5", "line 3 it is unclear"),
        ("sample,ppm\nA,27.9\nB,141.6", "several samples"),
        ("1\n" * 600_002, "limit"),
    ],
    ids=lambda value: value[:20],
)
def test_an_ambiguous_table_names_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        read_table_text(text)


def trace_text(axis, row="{x:.5f},{y:.5f}", header=""):
    line = 1 / (1 + ((np.arange(len(axis)) - 100) / 2) ** 2)
    return header + "\n".join(
        row.format(n=n, x=x, hz=400 * x, y=y) for n, (x, y) in enumerate(zip(axis, line, strict=True))
    )


@pytest.mark.parametrize(
    ("row", "header"),
    [
        ("{x:.5f},{y:.5f}", ""),
        ("{y:.5f}\t{x:.5f}\t", "intensity\tppm\n"),
        ("{n}, {y:.5f}, {hz:.3f}, {x:.5f}", "sample title\n"),
        ("{y:.5f}", "# LEFT = 10.0 ppm. RIGHT = 0.0 ppm.\n"),
    ],
)
def test_a_trace_keeps_its_axis(row, header):
    trace = one(trace_text(np.linspace(10, 0, 1001), row, header))
    assert (trace.experiment, trace.ppm[0]) == ("1H", 0)
    assert trace.ppm[trace.intensity.argmax()] == pytest.approx(9)


def test_a_short_trace_with_a_bad_cell_is_not_taken_for_a_peak_list():
    with pytest.raises(InputError, match="“n/a” on line 101"):
        read_table_text(trace_text(np.linspace(10, 0, 1001)).replace("9.00000,", "n/a,"))


def test_a_trace_with_a_region_cut_out_is_filled_in():
    trace = one(trace_text(np.delete(np.linspace(200, 0, 4001), slice(2000, 2200))))
    assert (trace.experiment, trace.ppm[trace.intensity.argmax()]) == ("13C", pytest.approx(195, abs=0.05))


@pytest.mark.parametrize(
    ("axis", "header", "cause"),
    [((4000, 0), "", "not a 1H or 13C range"), ((0, 3), "time,real\n", "seconds"), ((0, -200), "", "nucleus")],
)
def test_a_trace_on_a_doubtful_axis_is_refused(axis, header, cause):
    with pytest.raises(InputError, match=cause):
        read_table_text(trace_text(np.linspace(*axis, 1001), header=header))


def test_a_workbook_of_mnova_tables():
    correlations = [[None, "f2 (ppm)", "f1 (ppm)"], *([n, h, c] for n, (h, c) in enumerate(PAIRS, 1))]
    content = workbook(
        molecule=[["ppm", "smiles"], [1, "CCO"]],
        H1_1D=[
            [None, "Name", "Shift", "H's", "Class", "J's"],
            [1, "A (q)", 4.12, 2, "q", 7.1],
            [2, "B", 1.26, 3, "t", 7],
        ],
        C13_1D=[[None, "ppm", "Type"], [1, 171.2, "Compound"], [2, 77.2, "Solvent"], [3, 60.5, "Compound"]],
        HSQC=correlations,
        HMBC=correlations,
        NOESY=correlations[:1],
        yields=[[85.5], [91.2]],
    )
    found = by_kind(read_workbook(content))
    assert list(found) == ["1H", "13C", "HSQC", "HMBC", "Sheet “yields”"]
    assert (found["1H"].shifts, found["1H"].counts) == ([4.12, 1.26], [2, 3])
    assert (found["13C"].shifts, found["HSQC"].shifts) == ([171.2, 60.5], PAIRS)


def test_the_chosen_nucleus_settles_only_a_sheet_that_names_none():
    rows = [["ppm"], [7.2], [3.1]]
    assert read_workbook(workbook(a=rows), nucleus="13C")[0].kind == "13C"
    assert read_workbook(workbook(proton=rows), nucleus="13C")[0].kind == "1H"


def test_a_row_without_its_shift_is_named():
    spectrum, unused = read_table_text("ppm,intensity\n14.2,1\nn/a,2\n60.5,1")
    assert (spectrum.shifts, unused.what) == ([14.2, 60.5], "Line 3")


def test_carbon_types_are_read_as_the_results_page_words_them():
    text = "Use\t¹³C (ppm)\tType\n\t171.4\tUnknown\n\t60.5\tC or CH₂\n\t14.2\tCH or CH₃"
    assert one(text).hydrogens == [None, [0, 2], [1, 3]]


def test_bad_workbooks_name_the_cause():
    with zipfile.ZipFile(bomb := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(21_000_000))
    carbons = [["δC"], [27.9], [141.6]]
    for content, cause in [
        (bomb.getvalue(), "unpacks to more"),
        (workbook(a=carbons)[:-200], "damaged"),
        (workbook(a=[["no", "ppm"], [1, 4.12], [2, date(2020, 12, 7)]]), "the date"),
        (workbook(first=carbons, second=carbons), "several compounds"),
    ]:
        with pytest.raises(InputError, match=cause):
            read_workbook(content)


def test_topspin_xml():
    peaks = "".join(f'<Peak2D F1="{c}" F2="{h}" intensity="5e3"/>' for h, c in PAIRS)
    xml = f"<PeakList><PeakList2D>{peaks}</PeakList2D></PeakList>".encode()
    assert sorted(read_topspin_xml(xml)[0].shifts) == sorted(PAIRS)
    assert read_topspin_xml(b'<PeakList><Peak1D F1="27.9"/></PeakList>')[0].shifts == [27.9]
    for bad in (xml[:-9], b'<!DOCTYPE a [<!ENTITY b "c">]>' + xml):
        with pytest.raises(InputError, match="Save the peak list again"):
            read_topspin_xml(bad)


def test_a_plain_list_imports_nothing_slow():
    code = (
        "import sys; from search_engine.reading.tables import read_table_text; read_table_text('27.9 141.6');"
        "sys.exit(bool({'scipy', 'openpyxl', 'rdkit', 'nmrglue'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


CELLS = st.sampled_from(
    ["", "-", "0", "1", "2", "1.26", "4,12", "60.5", "-128.4", "1e999", "nan", "²", "CH2", "d", "(7.1", '"', "#", "3H",
     "ppm", "δC", "1H", "f1", "Hz", "no.", "Type", "Range", "H's", "Integral", "Intensity", "HSQC", "DEPT", "Solvent"]
)  # fmt: skip


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(st.lists(CELLS, max_size=5), max_size=6), st.sampled_from(",;\t |"))
def test_any_grid_gives_parts_or_a_message(rows, separator):
    with suppress(InputError):
        assert read_table_text("\n".join(separator.join(row) for row in rows))


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.integers(0, 4000), st.binary(min_size=1, max_size=4))
def test_damaged_files_give_parts_or_a_message(at, junk):
    xml = b'<?xml version="1.0" encoding="UTF-8"?><PeakList><Peak1D F1="27.9" intensity="2"/></PeakList>'
    for read, content in ((read_workbook, workbook(a=[["ppm"], [27.9]])), (read_topspin_xml, xml)):
        start = at % len(content)
        with suppress(InputError):
            assert read(content[:start] + junk + content[start + len(junk) :])


@pytest.mark.parametrize(
    ("path", "peaks"),
    [
        ("mnova_tables/quinine.xlsx", {"13C": 20, "HSQC": 21, "1H": 22}),
        ("mnova_tables/alpha-ionone.xlsx", {"13C": 13, "HSQC": 11, "1H": 11}),
        ("mnova_tables/olivetol.xlsx", {"HSQC": 7}),
        ("peaklist/deoxycorynol_blank_cells.csv", {"13C": 15, "HSQC": 12}),
        ("peaklist/topspin_erythromycin_hsqc_peak.txt", {"HSQC": 33}),
        ("peaklist/quercetin_hsqc.txt", {"HSQC": 9}),
        ("mixtures/artificial_mix_hsqc_hmbc.csv", {"HSQC": 105}),
        ("mixtures/peppermint_oil_13c.csv", {"13C": 75}),
    ],
)
def test_real_tables(shared, path, peaks):
    content = (shared / "data/files" / path).read_bytes()
    parts = read_workbook(content, path) if path.endswith("xlsx") else read_table_text(content.decode(), path)
    assert {part.kind: len(part.shifts) for part in parts if hasattr(part, "kind")} == peaks


def test_a_real_unevenly_spaced_trace_shows_limonenes_vinyl_protons(shared):
    trace = one((shared / "data/files/ascii/limonene_1h.csv").read_text())
    vinyl = (trace.ppm > 4) & (trace.ppm < 6)
    assert trace.ppm[vinyl][trace.intensity[vinyl].argmax()] == pytest.approx(4.70, abs=0.1)


MNOVA_HEADER = "\tppm\tIntensity\tWidth\tArea\tType\tFlags\tImpurity/Compound\tAnnotation"


def mnova_row(number, shift, kind="Compound", flags="None"):
    return f"{number}\t{shift}\t18.3\t1.44\t166.20\t{kind}\t{flags}\t\t"


@pytest.mark.parametrize("gap", ["\t", ""])
def test_an_mnova_table_that_is_continued_to_the_right_is_one_list(gap):
    left = [MNOVA_HEADER, mnova_row(1, 171.4), mnova_row(2, 77.16, "Solvent"), mnova_row(3, 60.5)]
    right = [MNOVA_HEADER, mnova_row(4, 21.0), mnova_row(5, 14.2), ""]
    (spectrum,) = read_table_text("\n".join(map(gap.join, zip(left, right, strict=True))))
    assert spectrum.shifts == [171.4, 60.5, 21.0, 14.2]


def test_lines_that_mnova_flags_as_satellites_are_left_out():
    rows = [MNOVA_HEADER, mnova_row(1, 2.21, flags="Weak + C13_Sat"), mnova_row(2, 2.05)]
    assert read_table_text("\n".join(rows))[0].shifts == [2.05]
