"""Where the scheduler listens: Unix sockets in a folder that only this user can enter."""

import hashlib
import os
import stat
from pathlib import Path

from django.conf import settings

MAX_FOLDER_BYTES = 85  # a socket's whole path holds 103 bytes on macOS, 107 on Linux


def address(name: str) -> str:
    return f"ipc://{_socket_folder() / name}"


def _socket_folder() -> Path:
    folder: Path = settings.NMRSITE_HOME / "run"
    if len(bytes(folder)) > MAX_FOLDER_BYTES:
        folder = Path("/tmp") / f"nmrsite-{hashlib.sha256(bytes(folder)).hexdigest()[:16]}"
    folder.mkdir(mode=0o700, exist_ok=True)
    found = folder.lstat()
    if found.st_uid != os.getuid() or not stat.S_ISDIR(found.st_mode):
        raise PermissionError(f"{folder} must be a folder that belongs to this user.")
    if found.st_mode & 0o077:
        folder.chmod(0o700)
    return folder
