"""The scheduler, stepped by hand, with real worker processes that go wrong."""

import os
import signal
import sys
import time

import pytest
from django.db import connection

from nmr.dispatch import scheduler as scheduling
from nmr.dispatch.scheduler import Scheduler
from nmr.leases import cancel, claim
from nmr.models import Search
from nmr.searching import submit
from search_engine.query import Query
from tests.sites import ETHYL_ACETATE, eventually

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def limit(settings, monkeypatch):
    """Set a limit for the scheduler and for its workers."""

    def set_limits(**limits):
        for name, value in limits.items():
            setattr(settings, f"NMRSITE_{name}", value)
            monkeypatch.setenv(f"NMRSITE_{name}", str(value))

    return set_limits


@pytest.fixture
def scheduler(starter, settings, monkeypatch):
    monkeypatch.setenv("DATABASE_URL", settings.TEST_DATABASE_URL)
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", "nmrsite.settings")
    monkeypatch.setattr(scheduling, "GRACE_SECONDS", 0.5)
    scheduler = Scheduler(worker_count=1)
    scheduler.worker_command = [sys.executable, "-m", "tests.dispatch.faulty_worker", connection.settings_dict["NAME"]]
    yield scheduler
    scheduler.stop_workers()
    scheduler.context.destroy(linger=0)


def queue(fault=None):
    return submit(Query(text=ETHYL_ACETATE, id=fault))


def until(scheduler, search, status):
    return eventually(lambda: scheduler.step() or Search.objects.filter(id=search.id, status=status).first())


@pytest.mark.parametrize(
    ("fault", "limits", "cause"),
    [
        ("die", {"MAX_ATTEMPTS": 2, "LEASE_SECONDS": 600}, "each of 2 attempts"),
        ("stop", {"MAX_ATTEMPTS": 1, "LEASE_SECONDS": 600}, "given up"),
        ("freeze", {"MAX_ATTEMPTS": 1, "LEASE_SECONDS": 1}, "given up"),
        ("hang", {"DEADLINE_SECONDS": 2}, "longer than the limit of 2 seconds"),
    ],
)
def test_a_faulty_search_fails_with_a_message_and_the_next_goes_on(scheduler, limit, fault, limits, cause):
    limit(**limits)
    faulty, following = queue(fault), queue()
    until(scheduler, following, "done")
    assert cause in Search.objects.get(id=faulty.id, status="failed").error


@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap needs Linux")
def test_the_memory_cap_counts_allocations_but_not_a_mapped_index(scheduler):
    greedy, mapping = queue("hoard"), queue("map")
    until(scheduler, mapping, "done")
    assert "limit of 4,096 MB" in Search.objects.get(id=greedy.id, status="failed").error


def test_a_slow_search_keeps_its_lease(scheduler, limit):
    limit(LEASE_SECONDS=2)
    assert until(scheduler, queue("slow"), "done").attempts == 1


def test_cancelling_frees_the_worker(scheduler):
    hanging, following = queue("hang"), queue()
    until(scheduler, hanging, "running")
    cancel(Search.objects.filter(id=hanging.id))
    until(scheduler, following, "done")
    assert Search.objects.get(id=hanging.id).cancelled


def test_a_death_wakes_the_scheduler_and_a_suspended_idle_worker_costs_no_attempt(scheduler):
    until(scheduler, queue(), "done")
    (worker,) = scheduler.workers.values()
    eventually(lambda: scheduler.step() or not worker.search_id)
    os.kill(worker.process.pid, signal.SIGSTOP)
    assert until(scheduler, queue(), "done").attempts == 1

    (worker,) = scheduler.workers.values()
    scheduler.next_tick = time.monotonic() + 20
    worker.process.kill()
    while worker.name in scheduler.workers:
        scheduler.listen()
        scheduler.keep_workers()
    assert time.monotonic() < scheduler.next_tick


def test_a_new_scheduler_takes_back_its_predecessors_searches_and_no_others(scheduler):
    predecessor = scheduler.name
    scheduler.recover()
    ours, theirs = claim(queue().id, f"{predecessor}1"), claim(queue().id, "elsewhere/0a1b2c3d/1")
    neighbours = claim(queue().id, f"{predecessor.partition('/')[0]}/another-home/1")
    scheduler.name, scheduler.recovered = f"{predecessor[:-1]}-next/", False
    assert until(scheduler, ours, "done").losses == 0
    assert set(Search.objects.filter(status="running", attempts=1)) == {theirs, neighbours}
