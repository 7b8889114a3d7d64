"""Spectra predicted from structures by csp5, which comes with the extra `nmrsite[predict]`."""

from importlib.util import find_spec

from search_engine.errors import InputError

CANDIDATES = "your candidates"  # stands in a reply where a library's name would
PREDICTED_BY = "Spectra predicted by csp5 0.3.1 (MIT License), not measured."
INSTALL_COMMAND = 'pip install ".[predict]"'
HOW_TO_INSTALL = (
    f"Predicting spectra needs the extra “predict”, which is for Linux only. "
    f"In the checkout, with nmrsite's environment active, run: {INSTALL_COMMAND}"
)


def is_installed() -> bool:
    return find_spec("csp5") is not None


def check_installed() -> None:
    if not is_installed():
        raise InputError(HOW_TO_INSTALL)
