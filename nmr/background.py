"""Long work in a process of its own, which outlives the request or server that started it."""

import os
import subprocess
import sys
import threading

from django.conf import settings


def start_command(name: str) -> subprocess.Popen[bytes]:
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", "django", name],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        env=child_environment(),
        start_new_session=True,
    )
    threading.Thread(target=process.wait, name=name, daemon=True).start()  # or it would linger as a zombie
    return process


def child_environment() -> dict[str, str]:
    return {
        "OPENBLAS_NUM_THREADS": "1",  # the workers already fill the cores
        **os.environ,
        "NMRSITE_HOME": str(settings.NMRSITE_HOME),
        "PYTHONPATH": os.pathsep.join(sys.path),
    }
