import time

import pytest

from nmr.guards.throttling import FAILURES_FOR_ALL_NAMES, FAILURES_FOR_ONE_NAME, client_address, forget_expired
from nmr.models import RequestCount, Search
from tests.privacy.people import API
from tests.sites import ETHYL_ACETATE

pytestmark = pytest.mark.django_db


def submit(person, address="192.0.2.1", url=API):
    return person.post(url, {"text": ETHYL_ACETATE}, "application/json", REMOTE_ADDR=address)


def sign_in(client, password, name="member", url="/accounts/login", address="192.0.2.1"):
    return client.post(url, {"username": name, "password": password}, REMOTE_ADDR=address)


def test_each_client_has_its_own_limit_and_is_told_when_to_return(anonymous, member, settings):
    settings.NMRSITE_RATE_LIMIT = 2
    assert [submit(anonymous).status_code for _ in range(3)] == [202, 202, 429]
    refusal = submit(anonymous)
    assert 0 < int(refusal.headers["Retry-After"]) <= 60
    assert "2 a minute" in refusal.json()["error"]
    page = anonymous.post("/", {"text": ETHYL_ACETATE}, REMOTE_ADDR="192.0.2.1")
    assert page.status_code == 429
    assert ETHYL_ACETATE in page.text
    assert Search.objects.count() == 2
    assert submit(anonymous, "192.0.2.2").status_code == 202
    assert [submit(member, url="/api/v1/queues/q/searches").status_code for _ in range(3)] == [202, 202, 429]
    RequestCount.objects.update(expires=time.time() - 1)
    assert submit(anonymous).status_code == 202
    assert forget_expired() == 2


@pytest.mark.parametrize(
    ("proxies", "peer", "forwarded", "client"),
    [
        (0, "192.0.2.1", "198.51.100.7", "192.0.2.1"),
        (1, "127.0.0.1", "198.51.100.7", "198.51.100.7"),
        (1, "10.0.0.2", "127.0.0.1, 198.51.100.7", "198.51.100.7"),
        (2, "10.0.0.2", "203.0.113.9, 198.51.100.7, 10.0.0.1", "198.51.100.7"),
        (0, "127.0.0.1", "198.51.100.7", "198.51.100.7"),
        (1, "127.0.0.1", "", "this machine"),
        (1, "10.0.0.2", "nonsense", "unknown"),
        (0, "::ffff:192.0.2.1", "", "192.0.2.1"),
        (0, "2001:db8::1:2", "", "2001:db8::/64"),
    ],
)
def test_the_client_is_whom_the_outermost_proxy_saw(rf, settings, proxies, peer, forwarded, client):
    settings.NMRSITE_PROXIES = proxies
    assert client_address(rf.get("/", REMOTE_ADDR=peer, HTTP_X_FORWARDED_FOR=forwarded)) == client


@pytest.mark.parametrize("url", ["/accounts/login", "/admin/login/"])
def test_repeated_failures_stop_sign_in_from_that_address_only(client, member, url):
    assert {sign_in(client, "wrong", url=url).status_code for _ in range(FAILURES_FOR_ONE_NAME)} == {200}
    refusal = sign_in(client, "tetramethylsilane", url=url)
    assert refusal.status_code == 429
    assert "15 minutes" in refusal.text
    assert int(refusal.headers["Retry-After"]) > 800
    assert sign_in(client, "tetramethylsilane").status_code == 429
    assert sign_in(client, "tetramethylsilane", address="192.0.2.2").status_code == 302


def test_failures_under_many_names_add_up_and_successes_do_not(client, member):
    assert {sign_in(client, "tetramethylsilane").status_code for _ in range(FAILURES_FOR_ONE_NAME + 1)} == {302}
    assert {sign_in(client, "wrong", f"name{n}").status_code for n in range(FAILURES_FOR_ALL_NAMES)} == {200}
    assert sign_in(client, "wrong", "another").status_code == 429
