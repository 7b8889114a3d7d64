import json
from concurrent.futures import ThreadPoolExecutor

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
