import os
import shutil
import signal
import sys
from pathlib import Path

import pytest

from nmr.dispatch.addresses import address
from tests.sites import ETHYL_ACETATE, NMRSITE, eventually, nmrsite, processes, running


def test_serve_searches_from_a_missing_home_and_ctrl_c_leaves_nothing(tmp_path, settings):
    home = tmp_path / ("too-deep-for-a-socket-" * 5)
    with running(home) as site:
        assert site.best_name(ETHYL_ACETATE) == "ethyl acetate"
        (worker,) = site.workers()
        os.kill(worker, signal.SIGKILL)
        assert site.best_name(ETHYL_ACETATE) == "ethyl acetate"
        family = site.family()
    assert not family.keys() & processes().keys()
    for path in (home, home / "secret-key", home / "nmrsite.sqlite3"):
        assert path.stat().st_mode & 0o077 == 0
    settings.NMRSITE_HOME = home.resolve()
    shutil.rmtree(Path(address("pings").removeprefix("ipc://")).parent)  # outside the home, so pytest would leave it


@pytest.mark.parametrize("options", [[], ["--preload"]], ids=["plain", "preload"])
def test_several_web_processes_have_one_scheduler_and_another_takes_over(tmp_path, options):
    nmrsite(tmp_path, "migrate")
    gunicorn = [sys.executable, "-m", "gunicorn", "nmrsite.wsgi", "-w", "3", "-b", "127.0.0.1:{port}"]
    with running(tmp_path, [*gunicorn, "--no-control-socket", *options]) as site:
        assert site.best_name(ETHYL_ACETATE) == "ethyl acetate"
        ((worker, scheduler),) = site.workers().items()
        os.kill(scheduler, signal.SIGKILL)
        eventually(lambda: worker not in processes())
        assert site.best_name(ETHYL_ACETATE) == "ethyl acetate"
        assert len(site.workers()) == 1


def test_runserver_searches(tmp_path):
    nmrsite(tmp_path, "migrate")
    with running(tmp_path, [*NMRSITE, "runserver", "{port}"]) as site:
        assert site.best_name(ETHYL_ACETATE) == "ethyl acetate"
        family = site.family()
    eventually(lambda: not family.keys() & processes().keys())
