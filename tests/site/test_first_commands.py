import json
import re
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version

from django.core.management import get_commands

from tests.sites import ETHYL_ACETATE, nmrsite


def test_any_command_can_be_the_first_in_a_new_home_even_together(tmp_path):
    (tmp_path / "shifts.txt").write_text(ETHYL_ACETATE)
    commands = [
        ["createsuperuser", "--noinput", "--username", "chemist", "--email", "chemist@example.org"],
        ["loadreference", "starter"],
        ["search", "--json", tmp_path / "shifts.txt"],
    ]
    with ThreadPoolExecutor() as pool:
        account, _, search = pool.map(lambda command: nmrsite(tmp_path / "home", *command), commands)
    assert "created" in account.stdout
    assert json.loads(search.stdout)["results"][0]["name"] == "ethyl acetate"


def test_a_home_that_is_a_file_is_named(tmp_path):
    (tmp_path / "file").touch()
    run = nmrsite(tmp_path / "file", "migrate", check=False)
    assert run.returncode
    assert run.stderr.startswith(f"Cannot keep data in {(tmp_path / 'file').resolve()}")


def test_help_and_version_are_those_of_nmrsite_not_django(tmp_path):
    listed = set(re.findall(r"^  (\w+)", nmrsite(tmp_path, "--help").stdout, re.MULTILINE))
    assert {"serve", "search"} <= listed <= set(get_commands()) - {"flush", "startapp"}
    assert nmrsite(tmp_path, "--version").stdout == f"nmrsite {version('nmrsite')}\n"


def test_shifts_typed_in_place_of_a_file_get_advice(tmp_path):
    run = nmrsite(tmp_path, "search", *ETHYL_ACETATE.split(), check=False)
    assert run.returncode
    assert "save them in a text file" in run.stderr
