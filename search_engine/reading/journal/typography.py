"""One spelling for what typesetters, PDF viewers and keyboards write in many ways.

Every repeat in this package's patterns is bounded, so that time stays linear in the length of the text.
"""

import re
import unicodedata

_CHARACTERS = str.maketrans(
    {
        **dict.fromkeys("‐‒–—―−~〜\uf02d", "-"),
        **dict.fromkeys("\uf064∂ẟ", "δ"),  # U+F0xx is the Symbol font, as Word and PDF viewers copy it
        **dict.fromkeys("✕⨯\uf0b4", "×"),
        **dict.fromkeys("′’‘`", "'"),
        **dict.fromkeys("\u00ad\u200b\u200c\u200d\u2060\ufeff$", None),
        **dict(zip("НСОРхΗ、\uf03d\uf020", "HCOPxH,= ", strict=True)),  # Cyrillic and Greek look-alikes
        '"': " ",
    }
)
_REPAIRS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"</?(?:su[bp]|[ibp]|em|strong|italic|bold)>|\*\*|\\(?:text\w\w|mathrm)", ""),
        (r"[_^]\{([^{}]{0,12})\}|[_^](?=\w)", r"\1"),
        (r"&delta;|\\delta|\b[Dd]elta(?![a-z])", "δ"),
        (r"&nbsp;|\\[, ]", " "),
        (r"(?i:p\.?p\.?m)(?![a-z])|м\. ?д\.", " ppm "),
        (r"(δ[HC]?)(?=-?\d{1,3}[.,]\d)", r"\1 "),
        (r"\bd(?=[HC] ?[(=:]|[HC] -?\d{1,3}\.\d)", "δ"),
        (r"(?<=\d)·(?=\d)", "."),
    )
]
_BROKEN_NUMBERS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"(?<![\w.])(\d{1,3})(?:\.\s|\s\.)(\d\d?)(?=\s?[,;(]|-\d{1,3}\.)", r"\1.\2"),  # 29. 57
        (r"(?<![\w.])(\d{1,3}\.\d\d?)\.(?=\d{1,3}\.\d)", r"\1, "),  # 127.88.124.56
        (r"(?<![\w.])(\d{1,3})\.\.(?=\d)", r"\1."),
        (r"(?<=\d, -) (?=\d\.\d)", ""),
    )
]


def plain(text: str) -> str:
    """The text with plain digits and dashes, and with single spaces or line breaks between words."""
    text = unicodedata.normalize("NFKC", text).translate(_CHARACTERS)
    for pattern, replacement in _REPAIRS:
        text = pattern.sub(replacement, text)
    text = "\n".join(" ".join(words) for line in text.splitlines() if (words := line.split()))
    for pattern, replacement in _BROKEN_NUMBERS:
        text = pattern.sub(replacement, text)
    return text
