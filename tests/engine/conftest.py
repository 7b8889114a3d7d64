import warnings

import pytest


@pytest.fixture(autouse=True)
def no_numerical_warnings():
    """A NaN, an overflow or a division by zero fails the test."""
    with warnings.catch_warnings():
        warnings.simplefilter("error", RuntimeWarning)
        yield
