"""The site's settings, in a throwaway home, so that tests never touch a user's data."""

import atexit
import os
import shutil
import tempfile

os.environ["NMRSITE_HOME"] = tempfile.mkdtemp(prefix="nmrsite-test-")
for _name in ("DATABASE_URL", "NMRSITE_DISPATCH", "NMRSITE_BROKER_URL", "NMRSITE_HTTPS", "NMRSITE_SECRET_KEY"):
    os.environ.pop(_name, None)
os.environ["NMRSITE_STARTER"] = "solvents"  # the whole starter takes seconds to load
atexit.register(shutil.rmtree, os.environ["NMRSITE_HOME"], ignore_errors=True)

from nmrsite.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]

TEST_DATABASE_URL = ""  # for a child process that shares the test database
if os.environ.get("NMRSITE_TEST_POSTGRESQL") == "1":
    from nmrsite.deployment import database_from_url
    from tests.services import PostgreSQL

    _server = PostgreSQL().__enter__()
    atexit.register(_server.__exit__)
    TEST_DATABASE_URL = _server.new_database()
    DATABASES = {"default": database_from_url(TEST_DATABASE_URL)}
