"""JCAMP-DX files, written here from synthetic points, and real ones from ../shared."""

import contextlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from search_engine.errors import InputError
from search_engine.reading.jcamp import read_jcamp
from search_engine.reading.jcamp.ordinates import decode_ordinates
from search_engine.recording import Fid, Plane, Unused


def lettered(number, positive, negative):
    digits = str(abs(number))
    return (positive if number >= 0 else negative)[int(digits[0])] + digits[1:]


def squeezed(number):
    return lettered(number, "@ABCDEFGHI", "@abcdefghi")


def difdup(values):
    words = [lettered(int(step), "%JKLMNOPQR", "%jklmnopqr") for step in np.diff(values)]
    text, at = squeezed(values[0]), 0
    while at < len(words):
        run = next((n for n, word in enumerate(words[at:]) if word != words[at]), len(words) - at)
        text += words[at] + (lettered(run, " STUVWXYZs", "") if run > 1 else "")
        at += run
    return text


ENCODERS = {
    "AFFN": lambda values: "".join(f" {value}" for value in values),
    "exponents": lambda values: "".join(f" {value:.10E}" for value in values),
    "PAC": lambda values: "".join(f"{value:+}" for value in values),
    "SQZ": lambda values: "".join(map(squeezed, values)),
    "DIFDUP": difdup,
}


def table(values, form="DIFDUP"):
    overlap = form == "DIFDUP"
    return "\n".join(f"{at}{ENCODERS[form](values[at : at + 12 + overlap])}" for at in range(0, len(values), 12))


def line_at(index, count=101):
    return [1000 * (at == index) for at in range(count)]


def block(kind, records, nucleus="^13C"):
    return (
        f"##TITLE= synthetic\n##JCAMP-DX= 5.01 $$ comment\n##DATA TYPE= {kind}\n##.OBSERVE FREQUENCY= 100\n"
        f"##.OBSERVE NUCLEUS= {nucleus}\n{records}\n##END=\n"
    )


def spectrum(records="##$OFFSET= 190", first=20000, last=0, unit="HZ"):
    axis = f"##XUNITS= {unit}\n##FIRSTX= {first}\n##LASTX= {last}\n##NPOINTS= 101"
    return block("NMR SPECTRUM", f"{records}\n{axis}\n##XYDATA= (X++(Y..Y))\n{table(line_at(25))}")


def fid(records="##$SFO1= 100.01\n##$SF= 100"):
    signal = 1e5 * np.exp((2j * np.pi * 0.2 - 0.02) * np.arange(200))  # 40 ppm above the carrier
    pages = "".join(
        f"##PAGE= N={n}\n##DATA TABLE= (X++({y}..{y})), XYDATA\n{table(part.astype(int).tolist())}\n"
        for n, y, part in ((1, "R", signal.real), (2, "I", signal.imag))
    )
    header = "##SYMBOL= X, R, I\n##VAR_DIM= 200, 200, 200\n##FIRST= 0, 0, 0\n##LAST= 0.00995, 0, 0"
    return block("NMR FID", f"{records}\n##NTUPLES= NMR FID\n{header}\n{pages}##END NTUPLES= NMR FID")


def plane(program="hsqcetgp", rows=21):
    pages = "".join(
        f"##PAGE= F1={5000 - 200 * row}\n"
        f"##DATA TABLE= (F2++(Y..Y)), PROFILE\n{table(line_at(30 if row == 5 else -1))}\n"
        for row in range(rows)
    )
    header = (
        f"##NUM DIM= 2\n##.PULSE SEQUENCE= {program}\n##$OFFSET= 9\n##$SF= 100\n##$OFFSET= 200\n##$SF= 25.145\n"
        "##SYMBOL= F1, F2, Y\n##.NUCLEUS= 13C, 1H\n##VAR_DIM= 21, 101, 101\n##UNITS= HZ, HZ, ARBITRARY UNITS\n"
        "##FIRST= 5000, 1000, 0\n##LAST= 1000, 0, 0\n"
    )
    return block("nD NMR SPECTRUM", header + pages, "^1H")


PEAKS = block("NMR PEAK TABLE", "##XUNITS= PPM\n##NPOINTS= 3\n##PEAK TABLE= (XY..XY)\n20.5, 3; 60.1,2\n170.2, 1")
ASSIGNED = block("NMR PEAK ASSIGNMENTS", "##PEAK ASSIGNMENTS= (XYMA)\n(20.5,1, ,<1>)\n(20.5,1,,<2>)\n(60.1,,,<(3)>)")


def linked(*blocks):
    return "##TITLE= synthetic\n##DATA TYPE= LINK\n" + "".join(blocks) + "##END=\n"


def tallest(text):
    [trace] = read_jcamp(text)
    return trace.ppm[trace.intensity.argmax()]


@pytest.mark.parametrize("form", ENCODERS)
@given(st.lists(st.integers(-2, 2) | st.integers(-(2**31), 2**31), min_size=1, max_size=60))
def test_every_compression_gives_back_its_values(form, values):
    values = [0, *values]
    assert decode_ordinates(table(values, form), len(values)).tolist() == values


def test_a_repeat_may_follow_a_value_or_a_check():
    assert decode_ordinates("0AUJ\n3BTC", 6).tolist() == [1, 1, 1, 2, 2, 3]


@pytest.mark.parametrize(
    "text",
    [
        spectrum(),
        spectrum().replace("\n", "\r"),
        spectrum().replace("\n", "\r\n  ").replace("DATA TYPE", "Data_Type"),
        spectrum("##.SHIFT REFERENCE= (INTERNAL, 1,4-dioxane, 101, -10)"),
        spectrum("##.SHIFT REFERENCE= INTERNAL, TMS, 0, 0", 19000, -1000),
        spectrum("##$REFERENCE_POINT= 1000"),
        spectrum("##$OFFSET= 240\n##$SW_p= 30000", 19000, -1000),
        spectrum("", 90, 290, "PPM"),
    ],
)
def test_each_way_to_state_an_axis_puts_the_line_in_its_place(text):
    assert tallest(text) == pytest.approx(140)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (spectrum(""), "where 0 ppm lies"),
        (spectrum("", 10000, -10000), "where 0 ppm lies"),
        (spectrum("##$OFFSET= 190\n##.SHIFT REFERENCE= INTERNAL, CDCl3, 1, 77"), "contradicts itself"),
        (spectrum("##$OFFSET= 190\n##DELTAX= -100"), "contradicts itself"),
        (spectrum()[:-30], "cut short"),
        (spectrum().replace("\n36@", "\n36E"), "does not continue"),
        (spectrum().replace("\n36@", "\n36@s99999999999"), "damaged"),
        (spectrum().replace("NPOINTS= 101", "NPOINTS= 1e12"), "the limit is"),
        (plane(rows=20), "cut short"),
        (fid(""), "Export the processed spectrum"),
        (fid("##$SFO1= 100.01\n##$SF= 100\n##$SW_h= 10000"), "sweep width"),
        (PEAKS.replace("\n170.2, 1", ""), "cut short"),
        ("##TITLE= x\n##DATA TYPE= INFRARED SPECTRUM\n##XYDATA= (X++(Y..Y))\n1 2\n##END=", "INFRARED"),
    ],
)
def test_a_doubtful_file_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        read_jcamp(text)


@pytest.mark.parametrize(
    ("records", "ppm"), [("##$SF= 100", 140), ("##$SF= 400\n##$BF1= 100", 140), ("##$SF= 100\n##$REVERSE= yes", 60)]
)
def test_a_fid_has_its_line_on_the_right_side_of_the_carrier(records, ppm):
    [read] = read_jcamp(fid(f"##$SFO1= 100.01\n##$GRPDLY= 68\n##$DSPFVS= 20\n{records}"))
    hz = np.fft.fftfreq(200, 1 / read.sweep_hz)[np.abs(np.fft.fft(read.signal)).argmax()]
    assert read.centre_ppm + hz / read.mhz == pytest.approx(ppm)
    assert read.group_delay == 68


@pytest.mark.parametrize("records", ["##$BF1= 100\n##$O1= 10000", "##$SF= 100\n##$O1P= 100"])
def test_a_fids_carrier_may_be_given_as_an_offset(records):
    assert read_jcamp(fid(records))[0].centre_ppm == pytest.approx(100)


def test_an_hsqc_has_its_peak_in_place_and_an_hmbc_is_set_aside():
    [read] = read_jcamp(plane())
    row, column = np.unravel_index(read.intensity.argmax(), read.intensity.shape)
    assert (read.carbon_ppm[row], read.proton_ppm[column]) == pytest.approx((200 - 1000 / 25.145, 6))
    assert read_jcamp(plane("hmbcgplpndqf"))[0].what == "HMBC"


def test_only_the_best_form_of_an_experiment_is_read():
    assert tallest(linked(ASSIGNED, PEAKS, fid(), spectrum())) == pytest.approx(140)
    assert [type(part) for part in read_jcamp(linked(PEAKS, fid(), plane()))] == [Fid, Plane]
    assert [part.shifts for part in read_jcamp(linked(ASSIGNED, PEAKS))] == [[20.5, 60.1, 170.2]]
    assert [part.shifts for part in read_jcamp(ASSIGNED)] == [[20.5, 60.1]]


@settings(max_examples=400)
@given(st.sampled_from([spectrum(), fid(), plane(), PEAKS, ASSIGNED]), st.data())
def test_damage_raises_nothing_but_input_errors(text, data):
    for _ in range(3):
        at = data.draw(st.integers(0, min(len(text), 600)))
        junk = data.draw(st.sampled_from(["", "0", "-", ",", "\n", "1e99", "1e-320", "s9", "##", ".", "é", "J", "("]))
        text = text[:at] + junk + text[at + data.draw(st.integers(0, 6)) :]
    with contextlib.suppress(InputError):
        assert read_jcamp(text)


@pytest.mark.parametrize(
    ("name", "ppm"),
    [
        ("topspin_menthol_13c.dx", 40.03),
        ("topspin_aspirin_1h.dx", 2.29),
        ("mnova_rutin_13c.jdx", 40.04),
        ("acd_ethanol_1h_link.jdx", 1.25),
        ("topspin_ethylbenzene_1h.jdx", 1.19),
    ],
)
def test_real_spectra_have_their_tallest_line_in_place(shared, name, ppm):
    assert tallest((shared / "data/files/jcamp" / name).read_text("latin-1")) == pytest.approx(ppm, abs=0.03)


def test_every_real_file_gives_one_part_and_the_encodings_agree(shared):
    parts = {path.name: read_jcamp(path.read_text("latin-1")) for path in (shared / "data/files/jcamp").iterdir()}
    assert {len(found) for found in parts.values()} == {1}
    assert [part.what for [part] in parts.values() if isinstance(part, Unused)] == ["1H-coupled 13C"]
    first, *others = (part.intensity for name, [part] in parts.items() if "chloroethanol" in name)
    assert [np.array_equal(first, other) for other in others] == [True] * 3
