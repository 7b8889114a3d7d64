"""NMR solvents: their names and their own signals.

Shifts follow Gottlieb, Kotlyar and Nudelman, J. Org. Chem. 1997, 62, 7512, and
Fulmer et al., Organometallics 2010, 29, 2176.
"""

import re
from functools import lru_cache
from typing import NamedTuple


class Multiplet(NamedTuple):
    shift: float
    lines: int = 1
    coupling: float = 0.0  # Hz, to deuterium


class Solvent(NamedTuple):
    spellings: str  # a regular expression, for lower-case text without spaces, hyphens or underscores
    carbons: tuple[Multiplet, ...]
    protons: tuple[Multiplet, ...]  # residual signals
    water: float | None
    share: float  # roughly how often it is used, for when a query names no solvent


M = Multiplet
SOLVENTS: dict[str, Solvent] = {
    "CDCl3": Solvent(r"c[dh]c[l1i]3|chloroform", (M(77.16, 3, 32.0),), (M(7.26),), 1.56, 0.6),
    "DMSO-d6": Solvent(
        r"dmso|dimethylsul(f|ph)oxide|\(cd3\)2so|c2d6(so|os)|cd3socd3|me2so",
        (M(39.52, 7, 21.0),), (M(2.50, 5, 1.9),), 3.33, 0.2,
    ),
    "CD3OD": Solvent(r"cd3o[dh]|meo[dh]|methanol|ch3oh", (M(49.00, 7, 21.4),), (M(3.31, 5, 1.7),), 4.87, 0.07),
    "D2O": Solvent(r"[dh]2o|water|deuteriumoxide", (), (), 4.79, 0.04),
    "acetone-d6": Solvent(
        r"acetone?(?!i)|\(cd3\)2co|cd3cocd3|c3d6o|me2co",
        (M(29.84, 7, 19.4), M(206.26)), (M(2.05, 5, 2.2),), 2.84, 0.03,
    ),
    "C6D6": Solvent(r"c6[dh]6|(?<!chloro)benzene", (M(128.06, 3, 24.3),), (M(7.16),), 0.40, 0.015),
    "CD3CN": Solvent(
        r"c[dh]3cn|acetonitrile|mecn", (M(1.32, 7, 21.0), M(118.26)), (M(1.94, 5, 2.5),), 2.13, 0.01
    ),
    "CD2Cl2": Solvent(
        r"c[dh]2cl2|dichloromethane|methylene?chloride|dcm", (M(53.84, 5, 27.2),), (M(5.32, 3, 1.1),), 1.52, 0.01
    ),
    "pyridine-d5": Solvent(
        r"c5[dh]5n|pyridin|^pyr(d5)?$",
        (M(150.35, 3, 27.5), M(135.91, 3, 24.5), M(123.87, 3, 25.0)), (M(8.74), M(7.58), M(7.22)), 4.97, 0.01,
    ),
    "THF-d8": Solvent(
        r"thf|tetrahydrofuran|c4d8o", (M(67.21, 5, 22.2), M(25.31, 5, 20.2)), (M(3.58), M(1.72)), 2.46, 0.003
    ),
    "toluene-d8": Solvent(
        r"tolu(ene|ol)|c7d8|c6d5cd3|^told8$",
        (M(20.43, 7, 19.0), M(137.48), M(128.87, 3, 23.0), M(127.96, 3, 24.0), M(125.13, 3, 24.0)),
        (M(2.08, 5, 2.3), M(6.97), M(7.01), M(7.09)), 0.43, 0.002,
    ),
    "DMF-d7": Solvent(
        r"dmf|dimethylformamide",
        (M(34.89, 7, 21.0), M(29.76, 7, 21.1), M(163.15, 3, 29.4)), (M(8.03), M(2.92), M(2.75)), 3.5, 0.002,
    ),
    "C6D5Cl": Solvent(
        r"c6d5cl|(?<!di)chlorobenzene",
        (M(134.19), M(129.26, 3, 25.0), M(128.25, 3, 25.0), M(125.96, 3, 25.0)),
        (M(6.96), M(6.99), M(7.14)), 1.03, 0.0005,
    ),
    "TFE-d3": Solvent(r"tfe|trifluoroethanol|cf3cd2od", (M(61.50), M(126.28)), (M(5.02), M(3.88)), 3.66, 0.0005),
    "CCl4": Solvent(r"ccl4|tetrachloromethane|carbontetrachloride", (M(96.1),), (), None, 0.002),
}  # fmt: skip

_SUBSCRIPTS = str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789")


@lru_cache(maxsize=1024)
def canonical_name(text: str | None) -> str | None:
    """The key in SOLVENTS of the first solvent that the text names.

    >>> canonical_name("Chloroform-D1 (CDCl3) + Methanol-D4 (CD3OD)")
    'CDCl3'
    """
    plain = re.sub(r"[\s_\-‐-―]", "", (text or "").lower().translate(_SUBSCRIPTS))
    found = [(at.start(), name) for name, solvent in SOLVENTS.items() if (at := re.search(solvent.spellings, plain))]
    return min(found)[1] if found else None
