import pytest
from django.contrib.auth.models import User
from django.test import Client

from nmr.models import Token
from tests.sites import ETHYL_ACETATE


class Caller(Client):
    """A client with a new token of the named user."""

    def __init__(self, username):
        self.user, _ = User.objects.get_or_create(username=username)
        self.token = Token.objects.issue(self.user)
        super().__init__(headers={"Authorization": f"Bearer {self.token}"})

    def send(self, queue="lab", key="", **query):
        query = query or {"text": ETHYL_ACETATE}
        return self.post(
            f"/api/v1/queues/{queue}/searches", query, "application/json", headers={"Idempotency-Key": key}
        )

    def receive(self, queue="lab", **options):
        return self.post(f"/api/v1/queues/{queue}/receive", query_params=options)

    def remove(self, receipt, queue="lab"):
        return self.delete(f"/api/v1/queues/{queue}/receipts/{receipt}")


@pytest.fixture
def caller(db):
    return Caller


@pytest.fixture
def alice(caller):
    return caller("alice")


@pytest.fixture
def clock(monkeypatch):
    """Stops the clock. Set `clock.now` to move it."""
    from django.utils import timezone

    class Clock:
        now = timezone.now()

    monkeypatch.setattr(timezone, "now", lambda: Clock.now)
    return Clock


@pytest.fixture(params=["sqlite", "postgresql"])
def each_database(request, monkeypatch):
    """Chooses the database of the commands and servers that the test starts."""
    if request.param == "postgresql":
        monkeypatch.setenv("DATABASE_URL", request.getfixturevalue("postgresql").new_database())
    return request.param
