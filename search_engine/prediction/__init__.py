"""Spectra predicted from structures by csp5, which comes with the extra `nmrsite[predict]`."""

from importlib.util import find_spec

from search_engine.errors import InputError
from search_engine.extras import install_command

CANDIDATES = "your candidates"  # stands in a reply where a library's name would
PREDICTED_BY = "Spectra predicted by csp5 0.3.1 (MIT License), not measured."


def is_installed() -> bool:
    return find_spec("csp5") is not None


def check_installed() -> None:
    if not is_installed():
        raise InputError(
            "Predicting spectra needs the extra “predict”, which is for Linux only. "
            f"With nmrsite's environment active, run: {install_command('predict')}"
        )
