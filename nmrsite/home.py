"""The folder that holds all state. Unpublished spectra live here, so it is private."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

import platformdirs


def open_home() -> Path:
    home = Path(os.environ.get("NMRSITE_HOME") or platformdirs.user_data_path("nmrsite")).expanduser().resolve()
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise SystemExit(f"Cannot keep data in {home}: {error.strerror}. Set NMRSITE_HOME to a folder.") from error
    return home


def private_file(path: Path) -> Path:
    """Create the file for its owner alone, even in a home that others can enter."""
    if not path.exists():
        path.touch(mode=0o600)
    return path


def secret_key(home: Path) -> str:
    path = home / "secret-key"
    if not path.exists():
        # Linking a finished file into place lets processes that start together agree on one key.
        with tempfile.NamedTemporaryFile("w", dir=home) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.link(draft.name, path)
    return path.read_text().strip()
