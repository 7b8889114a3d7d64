"""Text from files, made safe to show."""

import re


def printable(text: str) -> str:
    """One line that cannot steer a terminal."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in re.sub(r"\s", " ", text))
