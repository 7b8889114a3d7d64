"""One-click searches for the home page. The shifts are typical values for illustration, not a cited measurement."""

from typing import NamedTuple


class Example(NamedTuple):
    name: str
    nucleus: str
    text: str
    solvent: str = "CDCl3"


EXAMPLES = [
    Example("Caffeine", "13C", "27.9, 29.7, 33.6, 107.5, 141.6, 148.7, 151.7, 155.3"),
    Example("Camphor", "13C", "9.2 Q, 19.1 Q, 19.8 Q, 27.0 T, 29.9 T, 43.0 D, 43.3 T, 46.8 S, 57.7 S, 219.7 S"),
    Example("Ibuprofen", "13C", "18.1, 22.4, 30.2, 45.0, 45.1, 127.3, 129.4, 137.0, 140.8, 181.0"),
    Example("Ethyl acetate", "13C", "14.2 Q, 21.0 Q, 60.5 T, 171.4 S"),
    Example("Dimethylformamide", "1H", "2.88, 2.96, 8.02"),
]
