"""Walks every URL pattern with a private library in place. Whatever is secret has “canary” in it, or is in SECRETS."""

import gzip
import re
from copy import deepcopy
from io import BytesIO
from typing import NamedTuple
from uuid import uuid4
from zipfile import ZipFile

import pytest
from django.contrib.auth.models import Permission, User
from django.contrib.contenttypes.models import ContentType
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.urls import URLResolver, get_resolver, resolve

from nmr.accounts.middleware import OPEN_PATHS
from nmr.erasing import erase
from nmr.exports import FORMATS
from nmr.models import Library, LibraryImport, Search, Token
from nmr.searching import run_search
from tests.privacy.people import API, NEAR_CANARY, Person

SECRETS = ("canary", "c5h6brclfio", "23.4567", "199.1234")
BROWSING = ["?q=aryol", "?q=C5H6BrClFIO&by=formula", "?q=ICCBr&by=substructure", "?q=BrCC(I)C(F)C&by=similarity"]
RECORD = "?library=canary-library&id=canary-1"
EXPORTS = [f"export.{extension}" for extension in FORMATS]

# What follows “+” must show a member a secret, which proves that the address is one that could leak.
ADDRESSES = [
    "+/",
    "POST /",
    "/candidates",
    "POST /candidates",
    "+/searches/{search}",
    "+/searches/{failed}",
    "+/searches/{mixture}",
    "POST /searches/{search}/again",
    "POST /searches/{search}/as-mixture",
    "POST /searches/{mixture}/remainder",
    "/searches/{search}/upload",
    "/searches/{search}/1.svg",
    "+/searches/{search}/hits/1",
    "+/searches/{search}/compare?hit=1&hit=2",
    "POST /searches/{search}/cancel",
    "/searches/{search}/delete",
    "POST /searches/{search}/delete",
    "+/searches/{search}/report",
    "+/searches/{search}/add-to-library",
    "POST /searches/{search}/add-to-library",
    *(f"+{root}/{export}" for root in ("/searches/{search}", "/api/v1/searches/{search}") for export in EXPORTS),
    *(f"+{root}/{export}" for root in ("/batches/{batch}", "/api/v1/batches/{batch}") for export in EXPORTS),
    *(f"+{root}{query}" for root in ("/compounds", "/api/v1/compounds") for query in BROWSING),
    *(f"+{root}?library=canary-library" for root in ("/compounds", "/api/v1/compounds")),
    "+/compounds",
    "/api/v1/compounds",
    f"+/compounds/record{RECORD}",
    f"+/api/v1/compounds/record{RECORD}",
    f"/compounds/structure.svg{RECORD}",
    "/batches/new",
    "/batches/deleted",
    "+/batches/{batch}",
    "POST /batches/{batch}/cancel",
    "POST /batches/{batch}/delete",
    "POST /api/v1/batches",
    "+/api/v1/batches/{batch}",
    "DELETE /api/v1/batches/{batch}",
    "POST /api/v1/batches/{batch}/cancel",
    "POST /api/v1/searches",
    "+/api/v1/searches/{search}",
    "+/api/v1/searches/{failed}?wait=1",
    "DELETE /api/v1/searches/{search}",
    "POST /api/v1/searches/{search}/cancel",
    "POST /api/v1/queues/q/searches",
    "+POST /api/v1/queues/q/receive",
    f"DELETE /api/v1/queues/q/receipts/{uuid4()}",
    "/api/v1/openapi.json",
    "/api/v1/nothing",
    "/docs/api",
    "+/history",
    "+/accounts/",
    "/accounts/login",
    "POST /accounts/logout",
    "/accounts/password",
    "POST /accounts/tokens/{token}/revoke",
    "+/status",
    "POST /status/retry/handle",
    "/healthz",
    "/metrics",
    *(f"/admin/{page}" for page in ("", "login/", "password_change/", "password_change/done/", "jsi18n/", "nmr/", "x")),
    "POST /admin/logout/",
    "+/admin/autocomplete/?app_label=nmr&model_name=spectrum&field_name=compound&term=aryol",
    "/admin/r/{compound_type}/{compound}/",
    *(
        f"/admin/{app}/{model}/{page}".replace("ID", f"{{{model}}}")
        for app, models in {"auth": "user group", "nmr": "library compound spectrum libraryimport token"}.items()
        for model in models.split()
        for page in ("", "add/", "ID/", "ID/change/", "ID/history/", "ID/delete/")
    ),
    "/admin/auth/user/{user}/password/",
    "/admin/auth/user/?searches__id__exact={search}",
    "/admin/auth/group/?libraries__id__exact={library}",
    "+/admin/nmr/library/{library}/export/",
    "+/admin/nmr/compound/?library__id__exact={library}",
    "+/admin/nmr/compound/add/?library={library}",
    "+/admin/nmr/spectrum/?compound__library__id__exact={library}",
    "+/admin/nmr/spectrum/add/?compound={compound}",
    "+/admin/nmr/libraryimport/{libraryimport}/report.txt",
]
# These count or list everyone's work for staff, and say nothing of libraries.
ACTIVITY = ("/status", "/metrics", "/admin/auth/user/{user}/delete/")


class Answer(NamedTuple):
    status: int
    text: str
    cache: str


def routes(patterns, prefix=""):
    for pattern in patterns:
        route = prefix + str(pattern.pattern).removeprefix("^" if prefix else "")
        yield from routes(pattern.url_patterns, route) if isinstance(pattern, URLResolver) else [route]


def parts(address):
    method, _, target = address.removeprefix("+").rpartition(" ")
    return method or "GET", target


def readable(response):
    body = b"".join(response) if response.streaming else response.content
    if body.startswith(b"\x1f\x8b"):
        body = gzip.decompress(body)
    elif body.startswith(b"PK"):
        with ZipFile(BytesIO(body)) as archive:
            body = b"".join(map(archive.read, archive.namelist()))
    return f"{response.get('Location', '')} {response.get('Content-Disposition', '')} {body.decode()}"


def visit(person, address, ids):
    """Leaves the database and the cookies as they were."""
    method, target = parts(address)
    cookies = deepcopy(person.cookies)
    with transaction.atomic():
        send = getattr(person, method.lower())
        response = send(target.format(**ids), {"text": NEAR_CANARY}) if method == "POST" else send(target.format(**ids))
        answer = Answer(response.status_code, readable(response), response["Cache-Control"])
        transaction.set_rollback(True)
    person.cookies = cookies
    return answer


def secrets_in(answer, address, ids):
    """What the visitor typed may come back."""
    text = answer.text.lower()
    for typed in re.findall(r"canary-\w+|c5h6brclfio", address.lower()):
        text = text.replace(typed, "")
    links = [
        str(ids[name]) for name in ("search", "failed", "mixture", "batch", "queued") if f"{{{name}}}" not in address
    ]
    return [secret for secret in (*SECRETS, *links) if secret in text]


def comparable(answer):
    """Without what is random or tells the time."""
    return answer.status, re.sub(r"\b\w{64}\b|[\da-f]{8}-[\da-f-]{27}|\d\d:\d\d(:\d\d)?", "", answer.text)


def make_staff(user):
    user.is_staff = True
    user.save()
    user.user_permissions.set(Permission.objects.all())


@pytest.fixture
def ids(canary, member, group):
    """The member's work with the private library."""
    make_staff(member.user)
    queued = member.post("/api/v1/queues/q/searches", {"text": NEAR_CANARY}).json()["id"]
    run_search(queued)
    compound = canary.compounds.get()
    job = LibraryImport.objects.create(library_name=canary.name, user=member.user, status="done", problems="canaryol")
    return {
        "search": member.search().id,
        "failed": member.ask(libraries=["misspelt"])["id"],
        "mixture": member.ask(mode="mixture", text=f"{NEAR_CANARY} 120.1 133.3 150.5")["id"],
        "batch": member.send_batch().id,
        "queued": queued,
        "library": canary.pk,
        "compound": compound.pk,
        "compound_type": ContentType.objects.get_for_model(compound).pk,
        "spectrum": compound.spectra.get().pk,
        "libraryimport": job.pk,
        "token": Token.objects.get(user=member.user).pk,
        "user": member.user.pk,
        "group": group.pk,
    }


def test_every_pattern_has_an_address_here(ids):
    covered = {resolve(parts(address)[1].format(**ids).partition("?")[0]).route for address in ADDRESSES}
    assert set(routes(get_resolver().url_patterns)) - covered == set()


def test_a_member_sees_the_secrets_and_no_shared_cache_may_keep_them(ids, member):
    answers = {address: visit(member, address, ids) for address in ADDRESSES}
    shown = {address for address, answer in answers.items() if "canary" in answer.text}
    assert {address for address in ADDRESSES if address.startswith("+")} - shown == set()
    assert answers["/searches/{search}/1.svg"].status == answers[f"/compounds/structure.svg{RECORD}"].status == 200
    assert [address for address, answer in answers.items() if "private" not in answer.cache] == []


@pytest.mark.parametrize("who", ["anonymous", "outsider", "staff"])
def test_to_others_the_site_is_as_if_the_library_had_never_been(ids, canary, who):
    user = None if who == "anonymous" else User.objects.create_user(who)
    if who == "staff":
        make_staff(user)
    person = Person(user)
    answers = {address: visit(person, address, ids) for address in ADDRESSES}
    assert {address: found for address in ADDRESSES if (found := secrets_in(answers[address], address, ids))} == {}

    # Counts, drawings and the choice of an error give things away without naming them.
    erase(Search.objects.all())
    LibraryImport.objects.all().delete()
    canary.delete()
    for address in ADDRESSES:
        if parts(address)[1] not in ACTIVITY:
            assert comparable(answers[address]) == comparable(visit(person, address, ids)), address


@pytest.mark.parametrize("who", ["anonymous", "outsider", "staff without permissions"])
def test_without_a_link_nobody_learns_what_another_has_sent(ids, canary, member, who):
    Library.objects.update(private=False, group=None)  # so that no library hides the searches
    member.ask(id="dodo label")
    failed = member.post(API, {"files": SimpleUploadedFile("dodo.csv", b"dodo")}).json()["id"]
    run_search(failed)
    assert "dodo" in Search.objects.get(id=failed).error
    assert "dodo" in visit(member, "/history", ids).text
    user = None if who == "anonymous" else User.objects.create_user(who, is_staff=who != "outsider")
    person, links = Person(user), [str(key) for key in Search.objects.values_list("id", flat=True)]
    guesses = ids | dict.fromkeys(("search", "failed", "mixture", "batch"), uuid4())
    answers = {address: visit(person, address, guesses).text for address in ADDRESSES}
    assert [address for address, text in answers.items() if any(each in text for each in ("dodo", *links))] == []


def test_a_site_that_requires_an_account_opens_nothing_else(ids, settings, anonymous, member):
    settings.NMRSITE_REQUIRE_LOGIN = True
    for address in ADDRESSES:
        answer, target = visit(anonymous, address, ids), parts(address)[1]
        if target.startswith("/api/") or target == "/metrics":
            assert answer.status == 401, address
        else:
            assert answer.text.startswith("/accounts/login?next=") == (target not in OPEN_PATHS), address
    assert member.sees(ids["search"])
