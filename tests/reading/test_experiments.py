import pytest

from search_engine.reading.experiments import experiment_of


@pytest.mark.parametrize(
    ("nuclei", "program", "hint", "expected"),
    [
        (["^1H"], "noesygppr1d", "", "1H"),
        (["H1"], "tnnoesy", "", "1H"),
        (["1H"], "selnogp", "", "Selective 1H"),
        (["1H"], "NOESY1D", "", "Selective 1H"),
        (["Carbon13"], "single_pulse_dec", "captopril", "13C"),
        (["<13C>"], "<zgpg30>", "before the dept", "13C"),
        (["13C"], "c13_decoupled", "", "13C"),
        (["13C"], "zggd30", "", "1H-coupled 13C"),
        (["13C"], "deptsp90", "", "DEPT-90"),
        (["13C"], "deptqgpsp", "", "DEPTQ"),
        (["13C"], "jmod", "", "APT"),
        (["Fluorine19"], "single_pulse", "", "19F"),
        (["F19"], "s2pul", "", "19F"),
        (["1H", "13C"], "hsqcedetgpsisp2.3", "", "HSQC"),
        (["C13", "H1"], "gHSQCAD", "", "HSQC"),
        (["1H", "13C"], "hsqcdietgpsisp", "hsqc", "HSQC-TOCSY"),
        (["1H", "13C"], "hmbcetgpl3nd", "", "HMBC"),
        (["1H", "13C"], "", "", "2D 1H-13C"),
        (["1H", "15N"], "hsqcetgp", "", "2D 1H-15N"),
        ([], "", "oil_DEPT-135.csv", "DEPT-135"),
        ([], "", "sample_1h.csv", "1H"),
        ([], "", "COSY", "COSY"),
        ([], "", "Sheet1", "Unknown experiment"),
    ],
)
def test_experiments_are_named(nuclei, program, hint, expected):
    experiment = experiment_of(nuclei, program, hint)
    assert getattr(experiment, "what", experiment) == expected
