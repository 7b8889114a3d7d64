"""Peak picking on synthetic spectra: Lorentzian lines with seeded noise."""

from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from search_engine.errors import InputError
from search_engine.processing import carbon_spectrum, hsqc_spectrum, pick, proton_spectrum, reconcile
from search_engine.recording import Plane, Trace

ODD = [1, 3]
SEPTET = (1, 3, 6, 7, 6, 3, 1)
COMPOUND = [(14.2, 1), (60.9, 1), (128.3, 2), (129.5, 2), (130.5, 0.3), (132.8, 1), (166.6, 0.2)]
SHIFTS = [shift for shift, _ in COMPOUND]


def split(shift, height, hz, pattern, mhz=100):
    return [(shift + (at - (len(pattern) - 1) / 2) * hz / mhz, height * part) for at, part in enumerate(pattern)]


def synthetic(experiment, lines, solvent=None, noise=0.005, seed=0, error=0.0):
    low, high, mhz = (-1, 12, 400) if experiment == "1H" else (-10, 220, 100)
    ppm = np.linspace(low, high, 65536)
    intensity = np.random.default_rng(seed).normal(0, noise, len(ppm))
    for shift, height in lines:
        intensity += height / (1 + ((ppm - shift - error) * mhz / (0.5 if experiment == "1H" else 1)) ** 2)
    return Trace(experiment, ppm, intensity, mhz, solvent)


def reasons(picked):
    return " ".join(each.reason for each in picked.removed)


@pytest.mark.parametrize("named", ["DMSO", None, "CDCl3"])
def test_a_towering_solvent_is_found_by_its_pattern_whatever_the_file_says(named):
    picked = pick(synthetic("13C", COMPOUND + split(39.52, 30, 21, SEPTET), named, error=1.2))
    assert picked.spectrum.shifts == pytest.approx(SHIFTS, abs=0.01)
    assert picked.offset == pytest.approx(-1.2, abs=0.01)
    assert picked.spectrum.solvent == "DMSO-d6"
    assert picked.spectrum.window == pytest.approx((-11.2, 218.8), abs=0.01)


@pytest.mark.parametrize("hidden", [77.48, 77.16, 77.0])
def test_a_line_under_the_solvent_is_kept(hidden):
    picked = pick(synthetic("13C", [*COMPOUND, (hidden, 1), *split(77.16, 3, 32, (1, 1, 1))], "CDCl3"))
    assert picked.spectrum.shifts == pytest.approx(sorted([*SHIFTS, hidden]), abs=0.01)


def test_the_standard_and_impurities_are_set_aside_but_a_mixture_keeps_its_minor_lines():
    trace = synthetic("13C", [*COMPOUND, (0, 1), (29.7, 0.06), *split(77.16, 3, 32, (1, 1, 1))], noise=0.002)
    assert pick(trace).spectrum.shifts == pytest.approx(SHIFTS, abs=0.01)
    assert "TMS" in reasons(pick(trace))
    assert pick(trace, keep_minor=True).spectrum.shifts == pytest.approx(sorted([*SHIFTS, 29.7]), abs=0.01)


@pytest.mark.parametrize(
    ("experiment", "named", "offset"), [("13C", "D2O", 2.9), ("13C", None, 2.9), ("DEPT-45", None, 0)]
)
def test_an_unreferenced_spectrum_in_water_is_moved_to_its_standard(experiment, named, offset):
    picked = pick(synthetic(experiment, [*COMPOUND, (0, 1)], named, error=-2.9))
    assert picked.offset == pytest.approx(offset, abs=0.01)


def test_truncation_wiggles_are_no_lines():
    ppm = np.linspace(0, 200, 65536)
    intensity = sum(np.sinc((ppm - shift) * 25) for shift in (20, 60, 130))
    assert pick(Trace("13C", ppm, intensity, 100)).spectrum.shifts == pytest.approx([20, 60, 130], abs=0.01)


@pytest.mark.parametrize("experiment", ["13C", "1H"])
@pytest.mark.parametrize("seed", range(5))
def test_noise_alone_is_refused(experiment, seed):
    with pytest.raises(InputError, match="stands out from the noise"):
        pick(synthetic(experiment, [], seed=seed))


def test_solvent_alone_is_refused():
    with pytest.raises(InputError, match="No peak of a compound"):
        pick(synthetic("13C", split(77.16, 3, 32, (1, 1, 1))))


def test_fluorine_multiplets_are_joined_only_with_a_one_bond_splitting():
    ring = split(115.2, 1, 21, (1, 1)) + split(128.9, 1, 8, (1, 1))
    assert len(pick(synthetic("13C", ring)).spectrum.shifts) == 4
    joined = pick(synthetic("13C", ring + split(162.0, 0.2, 245, (1, 1))))
    assert joined.spectrum.shifts == pytest.approx([115.2, 128.9, 162.0], abs=0.01)
    quartets = split(124.2, 0.1, 272, (1, 3, 3, 1)) + split(131.0, 0.1, 32, (1, 3, 3, 1))
    assert pick(synthetic("13C", [*quartets, (21, 1)])).spectrum.shifts == pytest.approx([21, 124.2, 131], abs=0.01)


@pytest.mark.parametrize("up", [1, -1])
def test_types_do_not_depend_on_which_way_up_the_spectrum_is(up):
    dept = carbon_spectrum([14.2, 60.9, 128.3], [up, -up, up], "DEPT-135")
    assert (dept.hydrogens, dept.protonated_only) == ([ODD, 2, ODD], True)
    assert hsqc_spectrum([(1.4, 14.2), (4.4, 60.9), (7.4, 128.3)], [up, -up, up]).hydrogens == [ODD, 2, ODD]
    apt = synthetic("APT", [(35, up), (45, -up), *split(77.16, -3 * up, 32, (1, 1, 1))])
    assert pick(apt).spectrum.hydrogens == [ODD, [0, 2]]


def test_signs_that_settle_nothing_give_no_types_until_a_dept_90_does():
    dept_135 = carbon_spectrum([35.0, 45.0, 52.0], [-1, 1, -1], "DEPT-135")
    assert dept_135.hydrogens is None
    assert carbon_spectrum([14.2, 60.9, 128.3], [1, 1, 1], "DEPT-135").hydrogens is None
    dept_90 = carbon_spectrum([35.0, 45.0, 52.0], [1, -0.1, 0.08], "DEPT-90")
    dept_135, dept_90 = reconcile([dept_135, dept_90])
    assert dept_135.hydrogens == [ODD, 2, ODD]
    assert (dept_90.shifts, dept_90.hydrogens) == ([35.0], [1])


def test_one_negative_artefact_does_not_make_an_hsqc_edited():
    pairs = [(1.1, 12.0), (1.6, 41.3), (2.2, 41.3), (3.7, 50.3), (3.6, 50.2), (7.4, 150.7)]
    assert hsqc_spectrum(pairs, [1, 0.8, 0.9, 2, -0.3, 1]).hydrogens is None


ETHYL_CINNAMATE = [
    *split(1.33, 3 / 4, 7, (1, 2, 1), 400),
    *split(4.26, 2 / 8, 7, (1, 3, 3, 1), 400),
    *split(6.44, 1 / 2, 16, (1, 1), 400),
    *split(7.69, 1 / 2, 16, (1, 1), 400),
]


def test_protons_become_multiplets_with_integrals():
    satellites = split(1.33, 0.008, 127, (1, 1), 400)
    others = [(0, 1), (1.56, 0.5), (2.17, 0.1), (7.26, 0.6), *satellites]
    picked = pick(synthetic("1H", ETHYL_CINNAMATE + others, "CDCl3", noise=0.0005, error=-0.06))
    assert picked.spectrum.shifts == pytest.approx([1.33, 4.26, 6.44, 7.69], abs=0.003)
    assert picked.spectrum.counts == [3, 2, 1, 1]
    assert all(word in reasons(picked) for word in ("CDCl3", "TMS", "water", "weak"))


def test_a_methyl_singlet_at_the_shift_of_water_is_kept():
    picked = pick(synthetic("1H", [*ETHYL_CINNAMATE, (1.6, 3)], "CDCl3", noise=0.0005))
    assert picked.spectrum.counts == [3, 3, 2, 1, 1]


def test_equal_integrals_give_no_counts():
    assert pick(synthetic("1H", [(3.7, 1), (6.8, 1)], noise=0.0005)).spectrum.counts is None


def test_few_protons_give_no_counts_because_the_molecule_may_be_symmetric():
    picked = pick(synthetic("1H", ETHYL_CINNAMATE[:7], noise=0.0005))  # an ethyl group, or two
    assert picked.spectrum.counts is None
    assert "symmetric" in picked.notes[-1]


def test_a_table_of_lines_is_grouped():
    spectrum = proton_spectrum(*zip(*ETHYL_CINNAMATE, strict=True), mhz=400)
    assert (spectrum.shifts, spectrum.counts) == (pytest.approx([1.33, 4.26, 6.44, 7.69]), None)


@pytest.mark.parametrize("error", [0, 0.9])
def test_an_hsqc_plane_is_referenced_and_gives_one_peak_for_each_multiplet_and_none_for_ridge_or_solvent(error):
    carbon, proton = np.linspace(0, 160, 512), np.linspace(0, 9, 1024)
    random = np.random.default_rng(0)
    intensity = random.normal(0, 0.005, (512, 1024))
    intensity += np.outer(random.normal(0, 0.1, 512), np.exp(-(((proton - 1.2) / 0.01) ** 2)))
    peaks = [(1.2, 14, 3), (4.08, 61, -0.5), (4.11, 61, -0.5), (7.4, 128, 1), (7.26, 77.4, 1)]
    for h, c, height in peaks:
        intensity += height * np.outer(np.exp(-(((carbon - c) / 0.5) ** 2)), np.exp(-(((proton - h) / 0.01) ** 2)))
    spectrum = pick(Plane(carbon + error, proton + error / 20, intensity.astype(np.float32), 400, "CDCl3")).spectrum
    assert spectrum.proton_shifts == pytest.approx([1.2, 4.095, 7.4], abs=0.01)
    assert spectrum.carbon_shifts == pytest.approx([14, 61, 128], abs=0.1)
    assert (spectrum.hydrogens, spectrum.window) == ([ODD, 2, ODD], pytest.approx((0, 160), abs=0.1))


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.sampled_from(["1H", "13C", "DEPT-90", "DEPT-135", "APT", "HSQC"]),
    st.sampled_from([0, 1, 64, 70, 500, 4000]),
    st.sampled_from([1e-6, 0.5, 12, 200, 1e5]),
    st.sampled_from([None, 1.0, 60, 900]),
    st.sampled_from([None, "CDCl3", "D2O", "DMSO", "acetone", "toluene", "CCl4"]),
    st.integers(0, 999),
)
def test_any_recording_gives_peaks_or_a_refusal(experiment, points, span, mhz, solvent, seed):
    random = np.random.default_rng(seed)
    shape = (32, points) if experiment == "HSQC" else points
    intensity = [random.standard_cauchy(shape), random.poisson(0.01, shape) * 1.0, random.normal(size=shape).cumsum(-1)]
    ppm = np.linspace(-span / 10, span, points)
    if experiment == "HSQC":
        recording = Plane(np.linspace(0, 160, 32), ppm, intensity[seed % 3].astype(np.float32), mhz, solvent)
    else:
        recording = Trace(experiment, ppm, intensity[seed % 3], mhz, solvent)
    with suppress(InputError):
        assert max(map(abs, pick(recording).spectrum.intensities)) == 1


@pytest.mark.parametrize(
    ("named", "solvent"), [(None, split(77.16, 1, 32, (1, 1, 1))), ("DMSO", split(39.52, 1, 21, SEPTET))]
)
def test_an_axis_that_is_far_off_is_moved_to_its_solvent(named, solvent):
    picked = pick(synthetic("13C", COMPOUND + solvent, named, error=20))
    assert picked.spectrum.shifts == pytest.approx(SHIFTS, abs=0.01)
    assert "-20.00" in picked.notes[0]


@pytest.mark.parametrize("lines", [split(128, 1, 30, (1, 1, 1)), split(128, 1, 32, (1, 2, 1))])
def test_three_lines_that_are_not_quite_chloroform_move_nothing(lines):
    assert pick(synthetic("13C", lines)).offset == 0


def test_a_ring_carbon_between_two_cf3_groups_gives_one_line():
    lines = split(111.7, 0.05, 3.8, (1, 6, 15, 20, 15, 6, 1)) + split(114.3, 1, 3.5, (1, 1))
    assert pick(synthetic("DEPT-135", lines)).spectrum.shifts == pytest.approx([111.7, 114.3], abs=0.01)
    assert len(pick(synthetic("DEPT-135", lines[-2:])).spectrum.shifts) == 2


def test_an_apt_loses_weak_ch_lines_and_the_sidebands_of_tms_but_not_weak_quaternaries():
    lines = [(51.6, 1), (61.8, 1), (128.3, 1), (170.9, -0.07), *split(77.16, -9, 32, (1, 1, 1))]
    picked = pick(synthetic("APT", [*lines, (129.0, 0.07), (0, 40), (1.5, 0.6)], noise=0.002))
    assert picked.spectrum.shifts == pytest.approx([51.6, 61.8, 128.3, 170.9], abs=0.01)


def test_signed_lines_without_a_solvent_are_a_dept():
    lines = [(14.2, 1), (60.9, -1), (128.3, 1)]
    assert pick(synthetic("13C", lines)).spectrum.protonated_only
    assert not pick(synthetic("13C", lines, "D2O")).spectrum.protonated_only
    assert not pick(synthetic("13C", lines + split(77.16, -3, 32, (1, 1, 1)))).spectrum.protonated_only


def broad(shift, height, hz):
    return split(shift, height / 9, hz / 8, [1] * 9, 400)


@pytest.mark.parametrize(
    ("solvent", "residual", "own"),
    [("CDCl3", [(7.29, 0.3)], broad(7.24, 1, 4)), ("CD3OD", broad(3.28, 1, 5), [(3.32, 1)])],
)
def test_the_residual_solvent_is_told_from_its_neighbour_by_its_width(solvent, residual, own):
    picked = pick(synthetic("1H", ETHYL_CINNAMATE + residual + own, solvent, noise=0.0005))
    assert picked.removed[0].shifts[0] - picked.offset == pytest.approx(np.mean(residual, axis=0)[0], abs=0.005)


def test_a_low_hump_near_zero_is_no_standard():
    hump = split(-0.08, 0.00003, 0.2, np.hanning(101) * 4, 400)
    assert pick(synthetic("1H", ETHYL_CINNAMATE + hump, noise=0.00002)).offset == 0


def test_one_hump_is_refused():
    ppm = np.linspace(-5, 15, 8192)
    rippled = np.exp(-(((ppm - 5) / 0.5) ** 2)) * (1 + 0.15 * np.cos(20 * ppm))
    with pytest.raises(InputError, match="only one hump"):
        pick(Trace("1H", ppm, rippled + np.random.default_rng(0).normal(0, 0.001, 8192), 80))


def test_a_ridge_that_swells_at_the_edge_of_an_hsqc_gives_no_peak():
    carbon, proton = np.linspace(0, 170, 256), np.linspace(0, 9, 512)
    intensity = np.random.default_rng(0).normal(0, 0.005, (256, 512))
    for h, c, height in [(7.0, 120, 1), (7.0, 166, 0.5), (0.9, 26, 3), (0.9, 8.3, 1)]:
        intensity += height * np.outer(np.exp(-((carbon - c) ** 2)), np.exp(-(((proton - h) / 0.02) ** 2)))
    spectrum = pick(Plane(carbon, proton, intensity.astype(np.float32), 400)).spectrum
    assert spectrum.carbon_shifts == pytest.approx([8.3, 26, 120], abs=0.2)


@pytest.mark.parametrize("seed", range(5))
def test_smoothing_finds_no_lines_in_the_noise_of_a_benchtop_spectrum(seed):
    trace = synthetic("13C", COMPOUND, noise=0.01, seed=seed)
    picked = pick(Trace("13C", trace.ppm, trace.intensity, 20), keep_minor=True)
    assert picked.spectrum.shifts == pytest.approx(SHIFTS, abs=0.01)
