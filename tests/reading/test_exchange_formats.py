"""nmrML, NMReDATA and NMRium files, written here from synthetic data, and real ones from ../shared."""

import base64
import contextlib
import copy
import json
import zlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from search_engine.errors import InputError
from search_engine.reading.nmredata import read_nmredata
from search_engine.reading.nmrium import read_nmrium
from search_engine.reading.nmrml import read_nmrml

PPM = np.linspace(200, 0, 21)
LINE = 1.0 * (PPM == 150)
AXIS = '<xAxis unitName="parts per million" startValue="200" endValue="0"/>'


def nmrml(values=LINE, byte_format="float64", axis=AXIS):
    encoded = base64.b64encode(zlib.compress(values.tobytes())).decode()
    return (
        '<nmrML xmlns="http://nmrml.org/schema"><acquisitionNucleus name="carbon-13 atom"/>'
        f'<spectrum1D numberOfDataPoints="21"><spectrumDataArray compressed="true" byteFormat="{byte_format}">'
        f"{encoded}</spectrumDataArray>{axis}</spectrum1D></nmrML>"
    ).encode()


NMREDATA = """synthetic
M  END
>  <NMREDATA_SOLVENT>
CDCl3\\

>  <NMREDATA_ASSIGNMENT>
1, 18.4, 1\\
<"a,b/c">, 58.3, 2\\
H1, 1.25, H1\\
H2, 3.72, H2\\

>  <NMREDATA_1D_1H>
Larmor=400.13\\
1.20-1.30, S=t, N=3, L=H1, J=7.0,1.0; a comment, 9.9\\
;3.72, L=H2; not analysed\\

>  <NMREDATA_1D_13C>
18.4, L=1\\
58.3\\

>  <NMREDATA_2D_13C_1J_1H>
1/H1\\
<"a,b/c">/3.72\\
7/H1\\

>  <NMREDATA_2D_13C_NJ_1H>
1/H2\\

$$$$
"""

ZONE = {"signals": [{"x": {"delta": 1.25}, "y": {"delta": 18.4}}]}
RANGES = [{"signal": [{"delta": 58.3}]}, {"kind": "solvent", "signals": [{"delta": 77.2}]}, {"from": 18, "to": 19}]
MATRIX = {"minX": 0, "maxX": 10, "minY": 0, "maxY": 200, "z": np.outer(LINE, np.roll(LINE, 1)).tolist()}
HSQC = {"nucleus": ["1H", "13C"], "pulseSequence": "hsqcetgp"}
NMRIUM = {
    "spectra": [
        {"info": {"nucleus": "13C"}, "data": {"x": PPM.tolist(), "re": dict(enumerate(LINE.tolist()))}},
        {"source": {"jcampURL": "./a.dx"}, "ranges": {"values": RANGES}},
        {"info": HSQC, "zones": {"values": [ZONE]}},
        {"info": HSQC, "data": {"rr": MATRIX}},
    ]
}


def tallest(trace):
    return trace.ppm[trace.intensity.argmax()]


@pytest.mark.parametrize(
    "content", [nmrml(), nmrml(LINE + 5j * LINE[::-1], "Complex128"), nmrml(PPM + 1j * LINE, "complex128", "")]
)
def test_nmrml_arrays_are_real_complex_or_pairs_of_shift_and_height(content):
    [trace] = read_nmrml(content)
    assert (trace.experiment, tallest(trace)) == ("13C", 150)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (nmrml(axis=""), "no spectrum with a ppm axis"),
        (nmrml(LINE[:-1]), "fewer points"),
        (nmrml()[:-9], "cut short"),
        (nmrml(np.zeros(2**22 + 1)), "more than"),
        (b'<!DOCTYPE a [<!ENTITY b "c">]>' + nmrml(), "entities"),
    ],
    ids=["axis", "points", "truncated", "too long", "entity"],
)
def test_doubtful_nmrml_is_refused(content, cause):
    with pytest.raises(InputError, match=cause):
        read_nmrml(content)


@pytest.mark.parametrize("text", [NMREDATA, NMREDATA.replace("\\", ""), NMREDATA.replace("\n", " \r\n")])
def test_nmredata_gives_its_peaks_and_sets_the_hmbc_aside(text):
    *spectra, unused = read_nmredata(text)
    assert {spectrum.kind: spectrum.shifts for spectrum in spectra} == {
        "1H": [1.25, 3.72],
        "13C": [18.4, 58.3],
        "HSQC": [(1.25, 18.4), (3.72, 58.3)],
    }
    assert [spectrum.counts for spectrum in spectra if spectrum.counts] == [[3, None]]
    assert unused.what == "HMBC"


@pytest.mark.parametrize(("text", "cause"), [(NMREDATA * 2, "2 compounds"), (NMREDATA[:-9], "cut short")])
def test_nmredata_must_be_one_whole_record(text, cause):
    with pytest.raises(InputError, match=cause):
        read_nmredata(text)


def test_nmrium_gives_embedded_points_or_what_was_picked():
    trace, ranges, zones, plane = read_nmrium({"data": NMRIUM}, {})
    assert tallest(trace) == 150
    assert (ranges.kind, ranges.shifts) == ("13C", [58.3, 18.5])
    assert zones.shifts == [(1.25, 18.4)]
    row, column = np.argwhere(plane.intensity)[0]
    assert (plane.carbon_ppm[row], plane.proton_ppm[column]) == (50, 3)


def test_an_nmrium_fid_takes_its_sweep_from_the_spectral_width():
    info = {"nucleus": "1H", "isFid": True, "DECIM": 24, "baseFrequency": 500, "frequencyOffset": 2500}
    points = {"x": list(range(21)), "re": LINE.tolist(), "im": LINE.tolist()}
    [fid] = read_nmrium({"spectra": [{"info": info | {"spectralWidth": 16}, "data": points}]}, {})
    assert (fid.sweep_hz, fid.centre_ppm) == pytest.approx((8000, 5), rel=1e-4)


def test_nmredata_counts_that_are_all_one_are_not_believed():
    assert not any(getattr(part, "counts", None) for part in read_nmredata(NMREDATA.replace("N=3", "N=1")))


def test_an_nmrium_signal_without_a_shift_is_refused_not_dropped():
    ranges = {"values": [*RANGES, {"signals": [{"delta": None}]}]}
    with pytest.raises(InputError, match="has no shift"):
        read_nmrium({"spectra": [{"info": {"nucleus": "13C"}, "ranges": ranges}]}, {})


def test_an_nmrium_link_is_refused_unless_its_file_was_uploaded_too():
    workspace = {"spectra": [{"source": {"jcampURL": "./data/13c.dx"}}]}
    with pytest.raises(InputError, match="never followed"):
        read_nmrium(workspace, {})
    assert read_nmrium(workspace, {"data/13c.dx": b""}) == []


@settings(max_examples=200)
@given(st.integers(0, 450), st.integers(0, 8), st.text('<>"=/\\,;-.019eHN_\n é', max_size=4))
def test_damaged_text_raises_nothing_but_input_errors(at, length, junk):
    with contextlib.suppress(InputError):
        assert read_nmredata(NMREDATA[:at] + junk + NMREDATA[at + length :])
    with contextlib.suppress(InputError):
        assert read_nmrml(nmrml()[:at] + junk.encode() + nmrml()[at + length :])


@settings(max_examples=200)
@given(st.data(), st.sampled_from([None, "", "13C", [], {}, [[]], [None], 0, 10**400, float("nan"), True]))
def test_damaged_nmrium_raises_nothing_but_input_errors(data, junk):
    workspace = copy.deepcopy(NMRIUM)
    parent, key = workspace, "spectra"
    for _ in range(data.draw(st.integers(0, 8))):
        if (child := parent[key]) and isinstance(child, dict | list):
            parent, key = (
                child,
                data.draw(st.sampled_from(list(child) if isinstance(child, dict) else range(len(child)))),
            )
    parent[key] = junk
    with contextlib.suppress(InputError):
        assert read_nmrium(workspace, {})


def test_real_files_fit_their_compounds(shared):
    files = shared / "data/files"
    [ketobutyrate] = read_nmrml((files / "nmrml/ketobutyric_acid_1h.nmrML").read_bytes())
    assert tallest(ketobutyrate) == pytest.approx(1.07, abs=0.02)
    cytisine = read_nmredata((files / "nmredata/cytisine.nmredata.sdf").read_text("latin-1"))
    assert [len(part.shifts) for part in cytisine if getattr(part, "kind", "") == "13C"] == [11]
    coumarin = read_nmrium(json.loads((files / "nmrium/coumarin_solved.json").read_bytes()), {})
    assert {part.kind: len(part.shifts) for part in coumarin if hasattr(part, "kind")} == {"1H": 6, "13C": 9, "HSQC": 6}


def test_an_nmrml_fid_from_the_java_converter_has_big_endian_integers_and_no_offset():
    values = np.arange(1, 401)
    content = f"""<nmrML><cvParam name="Bruker NMR instrument"/><acquisitionNucleus name="hydrogen atom"/>
        <effectiveExcitationField value="500.0"/><irradiationFrequency value="500.00235"/><sweepWidth value="7000"/>
        <fidData byteFormat="class java.lang.Integer">{base64.b64encode(values.astype(">i4")).decode()}</fidData>
        </nmrML>"""
    (fid,) = read_nmrml(content.encode())
    assert (fid.centre_ppm, fid.signal[1]) == (pytest.approx(4.7, abs=0.001), 3 + 4j)


@pytest.mark.parametrize(
    ("kind", "shifts"), [("unspecified", [20, 30]), ("unknown", [20, 30]), ("nmrSolvent", [20]), ("artifact", [20])]
)
def test_only_nmrium_signals_marked_as_foreign_are_left_out(kind, shifts):
    ranges = {"values": [{"signals": [{"delta": 20}, {"delta": 30, "kind": kind}]}]}
    assert read_nmrium({"spectra": [{"info": {"nucleus": "13C"}, "ranges": ranges}]}, {})[0].shifts == shifts
