"""Settings that come from environment variables."""

import os


def is_set(name: str) -> bool:
    return bool(os.environ.get(name, "").strip())


def whole_number(name: str, default: int, least: int = 1) -> int:
    text = os.environ.get(name, "").strip() or str(default)
    if not text.isdecimal() or int(text) < least:
        raise SystemExit(f"{name} must be a whole number, {least} or more, not “{text}”.")
    return int(text)


def switch(name: str) -> bool:
    # A word such as "true" must not be taken for "off".
    text = os.environ.get(name, "").strip()
    if text not in ("", "0", "1"):
        raise SystemExit(f"{name} must be 1 or 0, not “{text}”.")
    return text == "1"
