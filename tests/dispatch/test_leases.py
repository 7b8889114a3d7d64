"""The rules of the queue, one step at a time and with no processes."""

import json
import logging
from datetime import timedelta

import pytest
from django.utils import timezone

from nmr import leases, searching
from nmr.access import delete_token
from nmr.leases import cancel, claim, release, renew, requeue_expired, retry
from nmr.models import Result, Search
from nmr.models.searches import Priority
from nmr.results.replies import build_reply
from nmr.searching import finish, run_search, submit, work_out
from nmr.statements import next_in_line, stored_results
from search_engine.query import Query
from tests.sites import ETHYL_ACETATE

pytestmark = pytest.mark.django_db
QUERY = Query(text=ETHYL_ACETATE)
URL = "/api/v1/searches"


def ago(seconds):
    return timezone.now() - timedelta(seconds=seconds)


def test_a_claimed_search_is_hidden_until_its_lease_expires():
    search = submit(QUERY)
    assert claim(search.id).attempts == 1
    assert (claim(search.id), requeue_expired(), next_in_line(5)) == (None, [], [])
    Search.objects.update(lease_expires=ago(1))
    assert requeue_expired() == [search.id]
    assert claim(search.id).attempts == 2


def test_only_the_current_attempt_renews():
    first = claim(submit(QUERY).id)
    Search.objects.update(lease_expires=ago(1))
    assert renew(first)
    assert requeue_expired() == []
    release(Search.objects.all())
    claim(first.id)
    assert not renew(first)


def test_a_worker_that_comes_back_late_writes_nothing(starter):
    late = claim(submit(QUERY).id)
    release(Search.objects.all())
    current = claim(late.id)
    finish(late, work_out(late, []))
    assert (Search.objects.get().status, Result.objects.count()) == ("running", 0)
    finish(current, results := work_out(current, []))
    finish(late, work_out(late, []))
    assert Search.objects.get().status == "done"
    assert json.dumps(stored_results(late.id), sort_keys=True) == json.dumps(results, sort_keys=True)
    assert build_reply(current, Result.objects.all()) == build_reply(current, stored_results(late.id))


def test_a_search_past_the_deadline_fails_although_it_renews(settings):
    claim(submit(QUERY).id)
    Search.objects.update(started=ago(settings.NMRSITE_DEADLINE_SECONDS + 1))
    requeue_expired()
    assert "longer than the limit of 300 seconds" in Search.objects.get(status="failed").error


def test_a_search_runs_again_after_the_machine_has_slept():
    search = claim(submit(QUERY).id)
    Search.objects.update(started=ago(9000), lease_expires=ago(8970))
    assert requeue_expired() == [search.id]


@pytest.mark.parametrize(("blame", "attempts"), [(True, 3), (False, leases.MAX_RESTARTS)], ids=["deaths", "restarts"])
def test_attempts_are_capped(blame, attempts):
    search = submit(QUERY)
    for _ in range(attempts):
        assert claim(search.id)
        release(Search.objects.all(), blame=blame)
    assert f"each of {attempts} attempts" in Search.objects.get(status="failed").error


def test_a_cancelled_attempt_stores_nothing_even_after_a_retry(starter):
    old = claim(submit(QUERY).id)
    assert cancel(Search.objects.all()) == 1
    finish(old, work_out(old, []))
    assert retry(old.id)
    assert not retry(old.id)
    claim(old.id)
    finish(old, work_out(old, []))
    assert (Search.objects.get().status, Result.objects.count()) == ("running", 0)


def test_a_fault_fails_the_search_without_showing_internals(monkeypatch, caplog):
    monkeypatch.setattr(searching, "search_references", lambda *arguments: 1 / 0)
    with caplog.at_level(logging.INFO):
        run_search(search_id := submit(QUERY).id)
    assert (Search.objects.get().status, Search.objects.get().error) == ("failed", searching.FAULT)
    assert [f"search={search_id}" in message for message in caplog.messages] == [True, True]


def test_a_person_goes_before_a_script_and_a_script_before_a_batch(client):
    batch = [submit(QUERY, bulk=True).id for _ in range(3)]
    client.post(URL, {"text": ETHYL_ACETATE}, "application/json")
    client.post("/", {"text": ETHYL_ACETATE})
    person, script = Search.objects.get(priority=Priority.PAGE), Search.objects.get(priority=Priority.API)
    assert next_in_line(9) == [person.id, script.id, *batch]
    assert (person.place_in_queue(), script.place_in_queue()) == (1, 2)


def test_a_full_queue_says_when_to_come_back_and_keeps_room_for_a_person(client, settings):
    settings.NMRSITE_MAX_QUEUED = 1
    answers = [client.post(URL, {"text": ETHYL_ACETATE}, "application/json") for _ in range(2)]
    answers += [client.post("/", {"text": ETHYL_ACETATE}) for _ in range(2)]
    assert [answer.status_code for answer in answers] == [202, 429, 302, 429]
    assert answers[1]["Retry-After"] == answers[3]["Retry-After"] == "10"
    assert "Too many" in answers[1].json()["error"]
    assert "Too many" in answers[3].context["form"].errors["text"][0]
    assert ETHYL_ACETATE in answers[3].text  # what was typed is not lost
    assert Search.objects.count() == 2


def test_cancel_through_the_api(client, starter):
    waiting, done = submit(QUERY), submit(QUERY)
    run_search(done.id)
    mine, other = ({"X-Delete-Token": delete_token(search)} for search in (waiting, done))
    assert [client.post(f"{URL}/{waiting.id}/cancel", headers=each).status_code for each in ({}, other)] == [403, 403]
    for _ in range(2):
        reply = client.post(f"{URL}/{waiting.id}/cancel", headers=mine).json()
        assert (reply["status"], reply["cancelled"]) == ("failed", True)
    assert client.post(f"{URL}/{done.id}/cancel", headers=other).status_code == 409
    assert client.get(f"{URL}/{done.id}").json()["status"] == "done"
    assert claim(waiting.id) is None


def test_cancel_on_the_page(client):
    url, stranger = client.post("/", {"text": QUERY.text}).url, type(client)()
    assert "/cancel" not in stranger.get(url).text
    assert stranger.post(f"{url}/cancel").status_code == 403
    assert f'action="{url}/cancel"' in client.get(url).text
    assert client.get(f"{url}/cancel").status_code == 405
    assert "The search was cancelled" in client.post(f"{url}/cancel", follow=True).text
