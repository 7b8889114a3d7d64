import re
import time

import pytest
from django.contrib.auth.models import User
from prometheus_client.parser import text_string_to_metric_families

from nmr import waiting
from nmr.dispatch import ping
from nmr.models import Search
from nmr.searching import run_search, submit
from search_engine.query import Query
from tests.sites import ETHYL_ACETATE

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def no_scheduler(monkeypatch):
    monkeypatch.setattr(ping, "ANSWER_SECONDS", 0.01)


@pytest.fixture
def failed(starter):
    run_search(submit(Query(text=ETHYL_ACETATE, id="secret")).id)
    run_search(submit(Query(text=ETHYL_ACETATE, libraries=["<b>secret</b>"])).id)
    submit(Query(text=ETHYL_ACETATE), bulk=True)
    return Search.objects.get(status="failed")


def test_health_is_503_without_a_scheduler(client):
    response = client.get("/healthz")
    assert response.status_code == 503
    assert response.json() == {"database": True, "storage": True, "scheduler": False, "worker": False}


def test_only_staff_see_the_status_or_retry(client, failed):
    for _ in ("anonymous", "not staff"):
        assert client.get("/status").status_code == client.post(f"/status/retry/{failed.id}").status_code == 302
        assert client.get("/metrics").status_code == 401
        client.force_login(User.objects.get_or_create(username="student")[0])
    assert Search.objects.get(id=failed.id).status == "failed"


def test_staff_see_a_failure_and_retry_it(admin_client, failed):
    page = admin_client.get("/status").text
    assert "1 done, 1 failed" in page
    assert "&lt;b&gt;secret" in page
    assert (
        "queued again"
        in admin_client.post(re.search(r"/status/retry/\w+", admin_client.get("/status").text)[0], follow=True).text
    )
    assert Search.objects.get(id=failed.id).status == "queued"


def test_metrics_need_the_token_and_hold_only_figures(client, settings, failed):
    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 401
    settings.NMRSITE_METRICS_TOKEN = "right"
    assert client.get("/metrics", headers={"Authorization": "Bearer wrong"}).status_code == 401
    text = client.get("/metrics", headers={"Authorization": "Bearer right"}).text
    samples = [sample for family in text_string_to_metric_families(text) for sample in family.samples]
    values = {(sample.name, *sample.labels.values()): sample.value for sample in samples}
    assert values["nmrsite_searches_queued", "bulk"] == values["nmrsite_searches_last_hour", "failed"] == 1
    assert values["nmrsite_dispatch_up",] == 0
    assert not any(private in text for private in ("secret", str(failed.id), failed.id.hex, failed.worker))


def test_a_server_without_threads_is_not_held_for_long(client, monkeypatch):
    monkeypatch.setattr(waiting, "LONE_WAIT_SECONDS", 0.1)
    start = time.monotonic()
    response = client.get(f"/api/v1/searches/{submit(Query(text='30.1')).id}?wait=60", **{"wsgi.multiprocess": False})
    assert (response.json()["status"], response["Retry-After"]) == ("queued", "1")
    assert time.monotonic() - start < waiting.PROCESS_WAIT_SECONDS
