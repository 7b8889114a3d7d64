"""The `nmrsite` command, which manage.py also runs."""

import os
import sys

from django.core.management import execute_from_command_line

from nmr.outages import outage_of

# Django's own list buries these among dozens that only a developer needs.
OVERVIEW = """\
Usage: nmrsite COMMAND [OPTIONS]

  serve             Run the website and the API on this machine
  search            Identify the compounds in files, with no server
  loadreference     Load or predict reference spectra
  exportreference   Write a library to a file
  createsuperuser   Make an account for /admin/
  changepassword    Set an account's password
  createtoken       Make an API token; see also listtokens and revoketoken
  prepare           Set up or upgrade the database without serving
  runjobs           Run the clean-up jobs now

"nmrsite COMMAND --help" gives the options. "nmrsite help --commands" lists Django's commands too."""


def main() -> None:
    if sys.argv[1:] in ([], ["help"], ["--help"], ["-h"]):
        print(OVERVIEW)
    elif sys.argv[1:] in (["version"], ["--version"]):
        from importlib.metadata import version

        print(f"nmrsite {version('nmrsite')}")
    else:
        os.environ.setdefault("DJANGO_SETTINGS_MODULE", "nmrsite.settings")
        _execute()


def _execute() -> None:
    try:
        execute_from_command_line()
    except Exception as error:
        if outage := outage_of(error):
            raise SystemExit(f"{outage}\nCause: {error}") from error
        raise
