"""One-click searches for the home page. The shifts are rounded from the starter library."""

from typing import NamedTuple


class Example(NamedTuple):
    name: str
    nucleus: str
    text: str
    solvent: str = "CDCl3"


EXAMPLES = [
    Example("Ethyl acetate", "13C", "14.2 Q, 21.0 Q, 60.5 T, 171.4 S"),
    Example("Toluene", "13C", "21.5, 125.3, 128.3, 129.1, 137.9"),
    Example("Dimethylformamide", "1H", "2.88, 2.96, 8.02"),
]
