"""The site's settings, in a throwaway home, so that tests never touch a user's data."""

import atexit
import os
import shutil
import tempfile

os.environ["NMRSITE_HOME"] = tempfile.mkdtemp(prefix="nmrsite-test-")
os.environ.pop("DATABASE_URL", None)
atexit.register(shutil.rmtree, os.environ["NMRSITE_HOME"], ignore_errors=True)

from nmrsite.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
