import tomllib

from search_engine.extras import EXTRAS
from tests.sites import ROOT


def test_the_advice_to_install_names_the_versions_that_the_project_pins():
    pinned = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
    assert {extra: pinned[extra] for extra in EXTRAS} == EXTRAS
