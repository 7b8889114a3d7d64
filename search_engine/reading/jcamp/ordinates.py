"""Decodes an (X++(Y..Y)) table in any mixture of JCAMP-DX's forms: AFFN, PAC, SQZ, DIF and DUP.

A letter stands for the sign and first digit of a number, and tells whether the number is a value (SQZ), a step from
the last value (DIF) or a count of repeats (DUP). The work is done on whole arrays, since a 2D file has millions.
"""

import re

import numpy as np
from numpy.typing import NDArray

from search_engine.errors import InputError
from search_engine.reading.sampled import check_points

Floats = NDArray[np.float64]
_FOREIGN, _GAP, _DIGIT, _SIGN, _VALUE, _STEP, _REPEAT = range(7)
_DAMAGED = "The data table of the JCAMP-DX file is damaged: {}. Export the spectrum again."


def _alphabet() -> tuple[NDArray[np.uint8], NDArray[np.uint8], Floats]:
    """For each byte: its role, the character that it stands for, and its sign."""
    roles, characters, signs = np.zeros(256, np.uint8), np.arange(256, dtype=np.uint8), np.ones(256)
    for letters, role, meaning, sign in (
        (b" \t\n,;\x1a\x00", _GAP, b" ", 1),
        (b"0123456789.", _DIGIT, b"0123456789.", 1),
        (b"+-", _SIGN, b"+-", 1),
        (b"@ABCDEFGHI", _VALUE, b"0123456789", 1),
        (b"abcdefghi", _VALUE, b"123456789", -1),
        (b"%JKLMNOPQR", _STEP, b"0123456789", 1),
        (b"jklmnopqr", _STEP, b"123456789", -1),
        (b"STUVWXYZs", _REPEAT, b"123456789", 1),
    ):
        roles[list(letters)], characters[list(letters)], signs[list(letters)] = role, list(meaning), sign
    return roles, characters, signs


_ROLES, _CHARACTERS, _SIGNS = _alphabet()


def decode_ordinates(table: str, count: int) -> Floats:
    """The `count` Y values of a table whose lines each start with an X value.

    >>> decode_ordinates("0 A0JT\\n2 A2%k", 5).tolist()
    [10.0, 11.0, 12.0, 12.0, 10.0]
    """
    check_points(count)
    if len(table) > 100 * count + 1000:
        raise InputError(_DAMAGED.format(f"it is far too long for {count:,} points"))
    numbers, roles, opens_line = _tokens(table, count)
    numbers, is_step, opens_line = _repeated(numbers, roles, opens_line, count)
    values = _without_checks(_summed(numbers, is_step), is_step, opens_line, count)
    # One value more is a closing check that follows a line without steps.
    if not count <= len(values) <= count + 1:
        raise InputError(
            f"The JCAMP-DX file declares {count:,} points but holds {len(values):,}: it is cut short or damaged. "
            "Export the spectrum again."
        )
    return values[:count]


def _tokens(table: str, count: int) -> tuple[Floats, NDArray[np.uint8], NDArray[np.bool_]]:
    """The numbers other than X, their roles, and whether each is the first of its line."""
    codes = np.frombuffer(f"\n{table}\n".encode("ascii", "replace"), np.uint8)
    roles, characters = _ROLES[codes], _CHARACTERS[codes]
    if not roles.all():
        raise InputError(_DAMAGED.format("it holds characters that are not numbers"))
    exponents = _exponents(table, codes, roles)
    roles[exponents], characters[exponents] = _DIGIT, codes[exponents]
    starts = 1 + np.flatnonzero((roles[1:] > _DIGIT) | ((roles[1:] == _DIGIT) & (roles[:-1] == _GAP)))
    if len(starts) > 4 * count + 10:
        raise InputError(_DAMAGED.format(f"it holds far more than {count:,} points"))
    try:
        words = np.insert(characters, starts, ord(" ")).tobytes().split()
        numbers = np.fromiter(map(float, words), np.float64) * _SIGNS[codes[starts]]
    except ValueError:
        raise InputError(_DAMAGED.format("a number is malformed")) from None
    if not (np.abs(numbers) < 1e100).all():
        raise InputError(_DAMAGED.format("a number is too large"))
    is_x = np.diff(np.searchsorted(np.flatnonzero(codes == ord("\n")), starts), prepend=0) > 0
    return numbers[~is_x], roles[starts][~is_x], np.roll(is_x, 1)[~is_x]


def _exponents(table: str, codes: NDArray[np.uint8], roles: NDArray[np.uint8]) -> NDArray[np.intp]:
    """Where E and its sign belong to an exponent. In a compressed table a bare E is the digit 5."""
    letters = np.flatnonzero((codes == ord("E")) | (codes == ord("e")))
    letters = letters[roles[letters - 1] == _DIGIT]
    signed = letters[roles[letters + 1] == _SIGN]
    is_plain = len(letters) == np.count_nonzero(roles >= _VALUE) and re.search(r"\d[ \t,]+[-+.\d]", table)
    return np.concatenate([letters if is_plain else signed, signed + 1])


def _repeated(
    numbers: Floats, roles: NDArray[np.uint8], opens_line: NDArray[np.bool_], count: int
) -> tuple[Floats, NDArray[np.bool_], NDArray[np.bool_]]:
    """Writes out the repeats. Returns the numbers, whether each is a step, and whether it opens a line."""
    is_repeat = roles == _REPEAT
    times = np.where(is_repeat, numbers - 1, 1)
    if times.sum() > 2 * count + 10 or (times < 0).any() or (roles[:1] > _VALUE).any():
        raise InputError(_DAMAGED.format(f"its repeats and steps do not make {count:,} points"))
    own = np.arange(len(numbers))
    source = np.repeat(np.maximum.accumulate(np.where(is_repeat, 0, own)), times.astype(np.intp))
    return numbers[source], roles[source] == _STEP, opens_line[source] & (np.diff(source, prepend=-1) > 0)


def _summed(numbers: Floats, is_step: NDArray[np.bool_]) -> Floats:
    climbed = np.cumsum(np.where(is_step, numbers, 0))
    last_value = np.maximum.accumulate(np.where(is_step, 0, np.arange(len(numbers))))
    values: Floats = numbers[last_value] + (climbed - climbed[last_value])
    return values


def _without_checks(values: Floats, is_step: NDArray[np.bool_], opens_line: NDArray[np.bool_], count: int) -> Floats:
    """After a line that ends in a step, the next line starts by repeating the value reached, as a check."""
    checks = 1 + np.flatnonzero(opens_line[1:] & is_step[:-1] & ~is_step[1:])
    if len(values) == count:  # some programs write no checks
        return values
    inner = checks[checks < len(values) - 1]  # and some write a dummy as the last one
    if (np.abs(values[inner] - values[inner - 1]) > 1.5).any():
        raise InputError(_DAMAGED.format("a line does not continue from the one before"))
    return np.delete(values, checks)
