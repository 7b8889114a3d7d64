"""Molecular formulas, without RDKit."""

import re
from collections import Counter
from collections.abc import Iterable

from search_engine.errors import InputError

ELEMENTS = """H He Li Be B C N O F Ne Na Mg Al Si P S Cl Ar K Ca Sc Ti V Cr Mn Fe Co Ni Cu Zn Ga Ge As Se Br Kr Rb Sr Y
Zr Nb Mo Tc Ru Rh Pd Ag Cd In Sn Sb Te I Xe Cs Ba La Ce Pr Nd Pm Sm Eu Gd Tb Dy Ho Er Tm Yb Lu Hf Ta W Re Os Ir Pt Au Hg
Tl Pb Bi Po At Rn Fr Ra Ac Th Pa U Np Pu Am Cm Bk Cf Es Fm Md No Lr""".split()  # noqa: SIM905
_BIT = {symbol: 1 << position for position, symbol in enumerate(ELEMENTS)}
_TERM = re.compile(r"([A-Z][a-z]?)(\d{0,5})")


def atom_counts(formula: str) -> Counter[str]:
    counts: Counter[str] = Counter()
    for symbol, number in _TERM.findall(formula):
        counts[symbol] += int(number or 1)
    return counts


def sorted_formula(counts: Counter[str]) -> str:
    """One spelling for a formula, whatever its order and charge."""
    return "".join(f"{symbol}{counts[symbol]}" for symbol in sorted(+counts))


def hill_formula(counts: Counter[str]) -> str:
    """As RDKit writes it: C, then H, then the rest by the alphabet."""
    symbols = sorted(+counts, key=lambda symbol: (symbol != "C", symbol != "H", symbol))
    return "".join(symbol + (str(counts[symbol]) if counts[symbol] > 1 else "") for symbol in symbols)


def element_bits(symbols: Iterable[str]) -> tuple[int, int]:
    """A set of elements as two 64-bit words."""
    high, low = divmod(sum({_BIT.get(symbol, 0) for symbol in symbols}), 1 << 64)
    return low, high


def check_elements(symbols: Iterable[str]) -> None:
    for symbol in symbols:
        if symbol not in _BIT:
            raise InputError(f"“{symbol}” is not an element symbol.")
