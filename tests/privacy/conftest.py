import json
from io import StringIO

import pytest
from django.contrib.auth.models import Group, User
from django.core.management import call_command

from nmr.models import Library
from tests.privacy.people import CANARY_RECORD, Person


@pytest.fixture
def group(db):
    return Group.objects.create(name="synthesis")


@pytest.fixture
def canary(starter, group, tmp_path):
    """A private library beside the starter."""
    file = tmp_path / "records.jsonl"
    file.write_text(json.dumps(CANARY_RECORD))
    credit = {"source": "canary source", "licence": "canary licence"}
    call_command("loadreference", file, library="canary-library", group=group.name, stdout=StringIO(), **credit)
    return Library.objects.get(name="canary-library")


@pytest.fixture
def member(group):
    user = User.objects.create_user("member", password="tetramethylsilane")
    user.groups.add(group)
    return Person(user)


@pytest.fixture
def outsider(db):
    user = User.objects.create_user("outsider")
    user.groups.add(Group.objects.create(name="analysis"))
    return Person(user)


@pytest.fixture
def anonymous(db):
    return Person()
