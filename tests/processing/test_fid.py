"""Automatic processing, on synthetic FIDs whose true spectra are known."""

import numpy as np
import pytest

from search_engine.errors import InputError
from search_engine.processing.fid import transform
from search_engine.recording import Fid
from tests.reading.spectrometers import decay

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
TRIPLET = {1.18: 0.75, 1.2: 1.5, 1.22: 0.75}
PROTONS = TRIPLET | {2.05: 3, 3.7: 2, 7.3: 1, 7.32: 1, 9.8: 1}


def carbon_trace(lines, experiment, delay=0.0, declared=0.0, seed=0):
    signal = decay(lines, points=16384, delay=delay, noise=0.3, seed=seed) * np.exp(1j * seed)
    return transform(Fid(experiment, signal, 24_000, 100, 100, declared))


def proton_trace(lines, delay=0.0, turn=0.0):
    signal = decay(lines, 6400, 16384, 400, 6, delay, width=1.0) * np.exp(1j * turn)
    return transform(Fid("1H", signal, 6400, 400, 6))


def area(trace, shift, reach):
    return trace.intensity[np.abs(trace.ppm - shift) < reach].sum()


@pytest.mark.parametrize("seed", range(20))
def test_a_dept_keeps_its_signs_under_any_phase_error(seed):
    random = np.random.default_rng(seed)
    shifts = random.choice(np.arange(10.0, 150.0, 1.3), 9, replace=False)
    signs = random.permutation([1] * 6 + [-1] * 3)
    trace = carbon_trace(dict(zip(shifts, signs, strict=True)), "DEPT-135", -random.uniform(0, 0.7), seed=seed)
    areas = np.array([area(trace, shift, 0.2) for shift in shifts])
    assert areas / np.abs(areas).max() == pytest.approx(signs, abs=0.25)


@pytest.mark.parametrize(("delay", "declared"), [(67.98, 67.98), (67.98, 0), (19.66, 0), (-2.4, 0)])
def test_a_delay_is_undone_whether_or_not_it_is_declared(delay, declared):
    shifts = [14.1, 22.7, 31.9, 60.4, 128.5, 133.0, 171.0]
    trace = carbon_trace(dict.fromkeys(shifts, 1), "13C", delay, declared)
    assert np.interp(shifts, trace.ppm, trace.intensity).min() > 0.85 * trace.intensity.max()
    assert trace.intensity.min() > -0.06 * trace.intensity.max()


@pytest.mark.parametrize(("delay", "turn"), [(0, 0), (-0.3, 2), (-1, 4)])
def test_proton_integrals_are_true(delay, turn):
    trace = proton_trace(PROTONS, delay, turn)
    areas = np.array([area(trace, shift, 0.1) for shift in (1.2, 2.05, 3.7, 7.31, 9.8)])
    assert 11 * areas / areas.sum() == pytest.approx([3, 3, 2, 2, 1], rel=0.03)


@pytest.mark.parametrize("water_phase", [0, 0.6, 1.6, 3])
def test_a_huge_water_line_with_its_own_phase_spoils_neither_phase_nor_baseline(water_phase):
    trace = proton_trace(PROTONS | {4.7: 500 * np.exp(1j * water_phase)}, turn=1)
    areas = np.array([area(trace, shift, 0.06) for shift in (1.2, 2.05, 3.7, 7.31, 9.8)])
    assert 11 * areas / areas.sum() == pytest.approx([3, 3, 2, 2, 1], rel=0.1)
    assert trace.intensity[np.abs(trace.ppm - 4.7) > 0.5].min() > -0.02 * np.interp(2.05, trace.ppm, trace.intensity)


@pytest.mark.parametrize("signal", [np.zeros(1024), np.full(1024, np.nan), np.ones(10), np.ones(2**20 + 1)])
def test_an_unusable_fid_is_refused(signal):
    with pytest.raises(InputError, match="The FID"):
        transform(Fid("1H", signal.astype(complex), 6400, 400, 6))


def test_an_impossible_sweep_is_refused():
    with pytest.raises(InputError, match="no ppm axis"):
        transform(Fid("1H", np.ones(1024, complex), 0, 400, 6))
