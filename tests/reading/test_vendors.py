"""Spectrometer files. The fixtures are synthetic, apart from those that `real_folder` reads."""

import zipfile
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import find_peaks

from search_engine.errors import InputError
from search_engine.processing import pick
from search_engine.processing.fid import transform
from search_engine.processing.fourier import Sweep
from search_engine.processing.raw_hsqc import transform_hsqc
from search_engine.reading.vendors import bruker_group_delay, read_jeol, read_vendor_folders
from search_engine.recording import Fid, Plane, Trace, Unused
from tests.reading import spectrometers as make

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def parts_of(files):
    if isinstance(files, bytes):
        return read_jeol(files)
    return [part for _, parts, _ in read_vendor_folders(files) for part in parts]


def only(files):
    (part,) = parts_of(files)
    return part


def without(files, *names):
    return {path: content for path, content in files.items() if path.rpartition("/")[2] not in names}


def inside(folder, files):
    return {f"{folder}/{path}": content for path, content in files.items()}


def lines(part, share=0.3):
    trace = transform(part) if isinstance(part, Fid) else part
    height = share * trace.intensity.max()
    return list(trace.ppm[find_peaks(trace.intensity, height, prominence=height)[0]])


def height_at(plane, proton, carbon):
    row, column = np.abs(plane.carbon_ppm - carbon).argmin(), np.abs(plane.proton_ppm - proton).argmin()
    return plane.intensity[row, column] / np.abs(plane.intensity).max()


CARBON = {
    "Bruker 1r": (make.bruker(), Trace),
    "Bruker pdata alone": (without(make.bruker(), "fid", "acqus"), Trace),
    "Bruker files dropped loose": ({p.rpartition("/")[2]: c for p, c in make.bruker().items()}, Trace),
    "Bruker fid": (without(make.bruker(), "1r", "procs"), Fid),
    "Bruker big-endian fid": (without(make.bruker(">i4", 61, GRPDLY=-1, DSPFVS=10, DECIM=24), "1r"), Fid),
    "Bruker fid of doubles": (without(make.bruker("<f8"), "1r"), Fid),
    "Bruker unphased 1r": (make.bruker(phase=1.3), Fid),
    "Bruker unphased 1r alone": (without(make.bruker(phase=2), "fid"), Trace),
    "Bruker cut 1r": (make.bruker() | {"pdata/1/1r": bytes(100)}, Fid),
    "Bruker with a procpar": (make.bruker() | {"procpar": make.varian()["procpar"]}, Trace),
    "Varian": (make.varian(), Fid),
    "Spinsolve": (make.spinsolve(), Fid),
    "JEOL FID": (make.jeol_fid(), Fid),
    "JEOL spectrum": (make.jeol_spectrum(), Trace),
}
HSQC = {
    "Bruker 2rr": make.bruker_2rr(),
    "Bruker echo-antiecho": make.bruker_hsqc(),
    "Bruker States": make.bruker_hsqc(4),
    "Bruker States-TPPI": make.bruker_hsqc(5),
    "Varian": make.varian_hsqc(),
    "Spinsolve": make.spinsolve_hsqc(),
    "JEOL processed": make.jeol_hsqc(),
    "JEOL States": make.jeol_raw_hsqc(),
    "JEOL echoes": make.jeol_raw_hsqc(echoes=True),
    "Bruker with a stale SW_h": make.bruker_hsqc()
    | {"acqu2s": make.bruker_hsqc()["acqu2s"] + make.jcamp(SW_h=2000, SW=16_000 / 100.008)},
}


@pytest.mark.parametrize("name", CARBON)
def test_lines_come_out_at_their_shifts(name):
    files, kind = CARBON[name]
    part = only(files)
    assert isinstance(part, kind)
    assert part.experiment == "13C"
    assert lines(part) == pytest.approx(make.SHIFTS, abs=0.03)


@pytest.mark.parametrize("name", HSQC)
def test_an_edited_hsqc_keeps_its_shifts_and_signs(name):
    plane = only(HSQC[name])
    assert [height_at(plane, *pair) for pair in make.PAIRS] == pytest.approx(list(make.PAIRS.values()), abs=0.2)


@pytest.mark.parametrize(
    ("files", "words"),
    [
        (make.bruker_hsqc(FnTYPE=2), "NUS"),
        (make.varian_hsqc(sampling='"sparse"'), "NUS"),
        (make.jeol_raw_hsqc(sampling="Non Uniform"), "NUS"),
        (make.bruker_hsqc(3), "cannot be processed reliably"),
        (make.bruker_hsqc(mirrored=True), "axes are in doubt"),
        (make.bruker_hsqc(4) | {"acqu2s": make.bruker_hsqc(6)["acqu2s"]}, "axes are in doubt"),
        (make.bruker_hsqc(PULPROG="<hmbcgplpndqf>"), "HMBC"),
        (make.bruker(NUC1="<19F>"), "19F"),
        (make.varian(dm='"yyn"'), "coupled"),
        (make.varian([make.carbon_fid()] * 2), "series"),
    ],
)
def test_what_cannot_be_searched_is_named(files, words):
    part = only(files)
    assert isinstance(part, Unused)
    assert words in " ".join(part)


@pytest.mark.parametrize(
    ("files", "words"),
    [
        (without(make.bruker(), "1r") | {"fid": bytes(1000)}, "cut short"),
        (without(make.bruker(TD=10**12), "1r"), "the limit is"),
        (without(make.bruker(SW_h="nan"), "1r"), "SW_h"),
        (without(make.bruker(), "1r", "fid"), "no fid or 1r"),
        ({"fid": bytes(1000)}, "without its parameter file"),
        (make.varian(rfl=0, rfp=0), "never referenced"),
        (make.varian() | {"fid": make.varian()["fid"][:-8]}, "cut short"),
        (make.spinsolve() | {"data.1d": make.spinsolve()["data.1d"][:-8]}, "cut short"),
        (make.jeol_fid()[:-8], "cut short"),
    ],
    ids=range(9),
)
def test_damaged_data_is_refused_with_its_cause(files, words):
    with pytest.raises(InputError, match=words):
        parts_of(files)


@pytest.mark.parametrize("ending", [b"\r", b"\r\n"])
def test_a_procpar_may_have_any_line_ending(ending):
    files = make.varian()
    assert lines(only(files | {"procpar": files["procpar"].replace(b"\n", ending)})) == pytest.approx(
        lines(only(files))
    )


def test_an_hsqc_whose_peaks_agree_on_no_phase_is_used_as_a_magnitude():
    pairs = [(1.0, 20), (2.0, 35), (2.7, 45), (3.5, 60), (4.4, 75), (5.5, 100), (6.6, 115), (7.5, 130)]
    phases = np.exp(1j * np.array([0, 1.5, 0.1, 0.9, 2.4, 1.4, 0.2, 1.9]))
    time = np.arange(64)[:, None] / 16_000
    cosine, sine = (
        sum(
            wave(2 * np.pi * (carbon - 80) * 100 * time) * make.decay({proton: phase}, 4000, 256, 400, 5, noise=0)
            for (proton, carbon), phase in zip(pairs, phases, strict=True)
        )
        for wave in (np.cos, np.sin)
    )
    plane = transform_hsqc(cosine, sine, Sweep(4000, 400, 5), Sweep(16_000, 100, 80), None)
    assert min(height_at(plane, *pair) for pair in pairs) > 0.7
    assert pick(plane).spectrum.hydrogens is None


def test_the_dept_angle_comes_from_the_parameters():
    series = make.varian([make.carbon_fid()] * 4, seqfil='"DEPT"', mult="0.5 1 1 1.5")
    assert [part.experiment for part in parts_of(series)] == ["DEPT-45", "DEPT-90", "DEPT-135"]
    assert only(make.jeol_fid(experiment="dept.jxp", selection_angle=90)).experiment == "DEPT-90"


def test_each_experiment_claims_its_own_files_and_a_damaged_one_spoils_no_other():
    good, bad = inside("s/1", make.bruker()), inside("s/10", {"acqus": make.bruker()["acqus"]})
    others = {"s/peaks.csv": b"", "__MACOSX/s/2/acqus": b"", "s/3/._fid": b""}
    first, second = read_vendor_folders(good | bad | others)
    assert (first[0], first[2], second[0], second[2]) == ("s/1", set(good), "s/10", set(bad))
    assert [type(first[1][0]), type(second[1][0])] == [Trace, Unused]


def test_a_table_dropped_beside_loose_files_is_not_claimed():
    ((_, _, paths),) = read_vendor_folders(make.varian() | {"peaks.csv": b""})
    assert paths == {"fid", "procpar"}


def test_group_delays():
    assert bruker_group_delay(67.98, 20, 2000) == 67.98
    assert bruker_group_delay(-1, 10, 24) == pytest.approx(61.0208, abs=1e-4)
    assert bruker_group_delay(None, 10, 8) == 68.5625
    assert bruker_group_delay(None, 0, 1680) == 0
    assert only(make.jeol_fid()).group_delay == 19.65625


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.sampled_from([*CARBON, *(f"2D {name}" for name in HSQC)]), st.data())
def test_only_input_errors_escape_from_damaged_files(name, data):
    original = CARBON[name][0] if name in CARBON else HSQC[name[3:]]
    files = dict(original) if isinstance(original, dict) else {"": original}
    path = data.draw(st.sampled_from(sorted(files)))
    content = bytearray(files[path])
    patches = st.binary(min_size=1, max_size=4) | st.sampled_from(
        [b"0", b"-1", b"1e99", b"e-99", b"\xff" * 8, bytes(8)]
    )
    for at, patch in data.draw(st.lists(st.tuples(st.integers(0, min(len(content), 1900)), patches), max_size=4)):
        content[at : at + len(patch)] = patch
    files[path] = bytes(content[: data.draw(st.none() | st.integers(0, len(content)))])
    with suppress(InputError):
        for part in parts_of(files.get("", files)):
            result = transform(part) if isinstance(part, Fid) else part
            assert isinstance(result, Unused) or np.isfinite(result.intensity).all()


def real_folder(shared, name):
    location = shared / "data/files" / name
    if name.endswith(".jdf"):
        return location.read_bytes()
    with zipfile.ZipFile(location) as archive:
        return {path: archive.read(path) for path in archive.namelist()}


@pytest.mark.parametrize(
    "name", ["ferulic_acid_1h", "gaba_13c", "nowick_lactam_13c", "nowick_lactam_dept135", "nowick_lactam_dept90"]
)
def test_a_measured_fid_transforms_to_what_topspin_made_of_it(shared, name):
    files = real_folder(shared, f"bruker/{name}.zip")
    theirs, ours = only(files), transform(only(without(files, "1r")))
    assert isinstance(theirs, Trace)
    assert abs(np.corrcoef(np.interp(ours.ppm, theirs.ppm, theirs.intensity), ours.intensity)[0, 1]) > 0.97


@pytest.mark.parametrize(
    ("name", "known", "tolerance"),
    [
        ("varian/olivetol_13c.fid.zip", [14.3, 22.4, 35.7, 100.4, 106.7, 144.6, 158.6], 0.2),
        ("varian/olivetol_1h.fid.zip", [0.83, 2.33, 5.99, 8.98], 0.05),
        ("jeol/resveratrol_1h.jdf", [3.31, 6.15, 6.44, 7.34], 0.05),
        ("jeol/unknown_1h_v4.jdf", [3.31, 4.87], 0.05),
    ],
)
def test_measured_lines_lie_where_the_compound_has_them(shared, name, known, tolerance):
    found = np.array(lines(only(real_folder(shared, name)), share=0.01))
    assert max(np.abs(found - shift).min() for shift in known) < tolerance


def test_a_measured_fid_with_skewed_lines_is_phased_as_well_as_the_chemist_did(shared):
    theirs = only(real_folder(shared, "bruker/aspirin_1h_processed_only.zip"))
    ours = transform(only(real_folder(shared, "bruker/aspirin_1h_fid_only.zip")))
    assert np.corrcoef(np.interp(ours.ppm, theirs.ppm, theirs.intensity), ours.intensity)[0, 1] > 0.99
    assert min(trace.intensity.min() / trace.intensity.max() for trace in (theirs, ours)) > -0.001


def test_a_measured_raw_hsqc_has_the_peaks_of_the_processed_one(shared):
    files = real_folder(shared, "nmredata/arborinine_hsqc_record.zip")
    theirs, ours = only(files), only(without(files, "2rr"))
    rows, columns = np.nonzero(theirs.intensity > 0.5 * theirs.intensity.max())
    pairs = zip(theirs.proton_ppm[columns], theirs.carbon_ppm[rows], strict=True)
    assert min(height_at(ours, *pair) for pair in pairs) > 0.1


def test_a_measured_varian_hsqc_shows_azithromycins_anomeric_ch_up_and_its_nch2_down(shared):
    plane = only(real_folder(shared, "varian/azithromycin_hsqc.fid.zip"))
    assert isinstance(plane, Plane)
    assert min(height_at(plane, 4.43, 103.0), height_at(plane, 5.15, 94.6), -height_at(plane, 2.53, 70.1)) > 0.03
