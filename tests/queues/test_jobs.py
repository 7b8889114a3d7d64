import logging
from datetime import UTC, datetime, timedelta
from io import StringIO

import pytest
from django.contrib.sessions.models import Session
from django.core.management import CommandError, call_command
from django.db import connection
from django.dispatch import Signal
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from nmr import jobs
from nmr.models import JobRun, Result, Search, Upload
from nmr.searching import run_search

pytestmark = pytest.mark.django_db


@pytest.fixture
def ran(monkeypatch):
    """Puts one job for each period in place of the shipped ones. Lists the periods that it ran for."""
    periods = []
    for period in jobs.PERIODS:
        monkeypatch.setitem(jobs.PERIODS, period, Signal())
        jobs.PERIODS[period].connect(lambda period, **kwargs: periods.append(period), weak=False)
    return periods


def test_a_failing_job_is_reported_and_stops_no_other(ran):
    def broken(**kwargs):
        raise OSError("disk full")

    def counting(**kwargs):
        return "3 removed"

    jobs.PERIODS["monthly"].connect(broken)
    jobs.PERIODS["monthly"].connect(counting)
    out = StringIO()
    with pytest.raises(CommandError, match="1 of 3 monthly jobs failed"):
        call_command("runjobs", "monthly", stdout=out)
    reports = [line.rpartition(".")[2] for line in out.getvalue().splitlines()]
    assert reports == ["<lambda>: ok", "broken: FAILED (OSError: disk full)", "counting: ok (3 removed)"]


def test_jobs_are_due_once_in_each_period(ran, clock, django_assert_num_queries):
    def due_at(*moment):
        ran.clear()
        clock.now = datetime(2026, *moment, tzinfo=UTC)
        jobs.run_due_jobs()
        return ran

    assert due_at(3, 28, 22, 30) == ["hourly", "daily", "weekly", "monthly"]  # a Saturday
    with django_assert_num_queries(1):
        assert due_at(3, 28, 22, 59) == []
    assert due_at(3, 28, 23, 0) == ["hourly"]
    assert due_at(3, 28, 22, 59) == []  # a machine whose clock is behind
    assert due_at(3, 29, 0, 0) == ["hourly", "daily"]
    assert due_at(3, 30, 9, 0) == ["hourly", "daily", "weekly"]
    assert due_at(4, 1, 0, 0) == ["hourly", "daily", "monthly"]


@pytest.mark.django_db(transaction=True)
def test_jobs_that_find_nothing_to_do_log_nothing(caplog):
    jobs.run_due_jobs()  # other tests leave index files and free pages behind
    JobRun.objects.all().delete()
    caplog.clear()
    jobs.run_due_jobs()
    assert not caplog.records
    assert jobs.running.Outcome("job", False, "10 removed").log_level == logging.INFO


def test_the_scheduler_does_not_repeat_what_cron_ran(ran, clock):
    jobs.run_jobs("daily")
    jobs.run_due_jobs()
    assert ran == ["daily", "hourly", "weekly", "monthly"]


def test_retention_spares_the_recent_the_unfinished_and_the_undelivered(alice, starter, settings, clock):
    delivered, received, waiting, queued, running = (alice.send().json()["id"] for _ in range(5))
    for search_id in (delivered, received, waiting):
        run_search(search_id)
    Search.objects.filter(id=running).update(status="running")
    clock.now += timedelta(minutes=1)
    alice.remove(alice.receive().json()["receipt"])
    alice.receive()
    plain = Search.objects.create(query={}, status="failed", finished=clock.now)
    Upload.objects.create(search=plain, name="a.txt", content=b"1")
    retried = Search.objects.create(query={}, finished=clock.now)
    recent = Search.objects.create(query={}, status="failed", finished=clock.now + timedelta(days=2))
    clock.now += timedelta(days=31)

    jobs.run_jobs("daily")
    assert Search.objects.count() == 8
    assert "deletes a search" not in alice.get(f"/searches/{waiting}").text

    settings.NMRSITE_RETENTION_DAYS = 30
    assert not any(outcome.failed for outcome in jobs.run_jobs("daily"))
    kept = {received, waiting, queued, running, str(retried.id), str(recent.id)}
    assert {str(search.id) for search in Search.objects.all()} == kept
    assert not Upload.objects.exists()
    assert not Result.objects.filter(search=delivered).exists()
    assert "30 days after it finishes" in alice.get(f"/searches/{waiting}").text


@pytest.mark.skipif(connection.vendor != "sqlite", reason="counts the steps of SQLite's own machine")
def test_retention_does_not_read_the_searches_that_it_keeps():
    def steps_to_remove_one():
        Search.objects.create(query={}, status="done", finished=timezone.now() - timedelta(days=40))
        steps = []
        connection.connection.set_progress_handler(lambda: steps.append(1), 1)
        try:
            assert jobs.retention.remove_older_than(30) == 1
        finally:
            connection.connection.set_progress_handler(None, 1)
        return len(steps)

    alone = steps_to_remove_one()
    Search.objects.bulk_create(Search(query={}, status="done", finished=timezone.now()) for _ in range(500))
    assert steps_to_remove_one() < 1.5 * alone


def test_only_expired_sessions_are_removed():
    for key, days in (("old", -1), ("new", 1)):
        Session.objects.create(session_key=key, expire_date=timezone.now() + timedelta(days))
    jobs.run_jobs("daily")
    assert Session.objects.get().session_key == "new"


def test_only_orphaned_uploads_are_removed():
    for name in ("orphan", "kept"):
        Upload.objects.create(search=Search.objects.create(query={}, error=name), name=name, content=b"1")
    with connection.cursor() as cursor:
        cursor.execute("DELETE FROM nmr_search WHERE error = 'orphan'")
    jobs.run_jobs("daily")
    assert Upload.objects.get().name == "kept"
    with CaptureQueriesContext(connection) as statements:
        assert jobs.clean_up.orphaned_uploads() == "0 removed"
    assert {statement["sql"].split()[0] for statement in statements} == {"SELECT"}  # so no writer had to wait


@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL keeps freed space for reuse")
@pytest.mark.django_db(transaction=True)
def test_sqlite_shrinks_but_not_while_a_search_waits():
    search = Search.objects.create(query={})
    Upload.objects.create(search=search, name="big", content=bytes(20_000_000)).delete()
    assert [outcome.report for outcome in jobs.run_jobs("weekly")] == ["0.0 MB freed"]
    search.delete()
    [outcome] = jobs.run_jobs("weekly")
    assert float(outcome.report.split()[0]) >= 19
