import sys

import pytest

from nmr import searching
from nmr.dispatch.addresses import address
from nmr.dispatch.scheduler import Scheduler
from nmr.models import Result, Search
from nmr.searching import MAX_ATTEMPTS, claim, finish, release, run_search, submit, work_out
from search_engine.query import Query
from tests.sites import ETHYL_ACETATE, eventually

pytestmark = pytest.mark.django_db

# Speaks the protocol, but holds its first search until it is killed.
STUCK_WORKER = """
import sys, zmq
socket = zmq.Context().socket(zmq.DEALER)
socket.identity = sys.argv[2].encode()
socket.connect(sys.argv[1])
socket.send(b"ready")
sys.stdin.read()
"""


@pytest.fixture
def scheduler():
    scheduler = Scheduler(worker_count=1)
    scheduler.worker_command = [sys.executable, "-c", STUCK_WORKER, address("workers")]
    yield scheduler
    scheduler.stop_workers()
    scheduler.context.destroy(linger=0)


def next_busy_worker(scheduler):
    def busy():
        scheduler.step()
        return [worker for worker in scheduler.workers.values() if worker.search_id]

    return eventually(busy)[0]


def test_a_search_is_claimed_once():
    search = submit(Query(text="30.1"))
    assert claim(search.id).attempts == 1
    assert claim(search.id) is None


def test_a_worker_that_comes_back_late_writes_nothing(starter):
    late = claim(submit(Query(text=ETHYL_ACETATE)).id)
    release(Search.objects.all())
    current = claim(late.id)
    finish(late, work_out(late, []))
    assert (Search.objects.get().status, Result.objects.count()) == ("running", 0)
    finish(current, work_out(current, []))
    assert Search.objects.get().status == "done"
    assert Result.objects.exists()


def test_a_fault_fails_the_search_without_showing_internals(monkeypatch):
    monkeypatch.setattr(searching, "search_references", lambda query: 1 / 0)
    run_search(submit(Query(text="30.1")).id)
    assert (Search.objects.get().status, Search.objects.get().error) == ("failed", searching.FAULT)


def test_the_oldest_goes_first_even_if_an_earlier_scheduler_left_it_running(scheduler):
    searches = [submit(Query(text="30.1")) for _ in range(5)]
    claim(searches[0].id)
    assert next_busy_worker(scheduler).search_id == searches[0].id


def test_a_search_that_keeps_losing_its_worker_fails_and_the_next_goes_on(scheduler):
    deadly, following = submit(Query(text="30.1")), submit(Query(text="30.2"))
    for _ in range(MAX_ATTEMPTS):
        worker = next_busy_worker(scheduler)
        assert claim(worker.search_id) == deadly
        worker.stop()
    assert next_busy_worker(scheduler).search_id == following.id
    deadly.refresh_from_db()
    assert deadly.status == "failed"
    assert "worker stopped" in deadly.error
