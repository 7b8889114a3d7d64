"""Settings that come from environment variables."""

import os


def whole_number(name: str, default: int) -> int:
    text = os.environ.get(name, "").strip() or str(default)
    if not text.isdecimal() or int(text) < 1:
        raise SystemExit(f"{name} must be a whole number, 1 or more, not “{text}”.")
    return int(text)
