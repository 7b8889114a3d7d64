from datetime import timedelta
from io import StringIO

import pytest
from django.contrib.auth.models import User
from django.core.management import CommandError, call_command
from django.utils import timezone

from nmr.models import QueueMessage, Search, Token
from nmr.searching import run_search
from tests.sites import ETHYL_ACETATE

pytestmark = pytest.mark.django_db
QUERY = {"text": ETHYL_ACETATE}


def finished(caller, **options):
    """Send a search and run it. With no library loaded, it fails."""
    search_id = caller.send(**options).json()["id"]
    run_search(search_id)
    return search_id


def command(*arguments):
    out = StringIO()
    call_command(*arguments, stdout=out, stderr=StringIO())
    return out.getvalue()


def test_a_reply_is_delivered_once_finished_and_its_search_outlives_it(alice, starter):
    accepted = alice.send()
    assert (accepted.status_code, alice.receive().status_code) == (202, 204)
    run_search(accepted.json()["id"])
    delivery = alice.receive().json()
    assert delivery["search"]["results"][0]["formula"] == "C4H8O2"
    assert alice.remove(delivery["receipt"]).status_code == 204
    assert alice.remove(delivery["receipt"]).status_code == 204  # the first answer may have been lost
    assert alice.get(accepted.headers["Location"]).json() == delivery["search"]


def test_the_oldest_finished_search_comes_first_even_if_it_failed(alice):
    alice.send()
    ids = [finished(alice), finished(alice)]
    replies = [alice.receive().json()["search"] for _ in ids]
    assert [(reply["id"], reply["status"]) for reply in replies] == [(each, "failed") for each in ids]
    assert "no reference library" in replies[0]["error"]


def test_a_message_comes_back_and_only_its_current_receipt_deletes_it(alice, clock):
    search_id = finished(alice)
    clock.now += timedelta(minutes=1)
    first = alice.receive().json()
    clock.now += timedelta(seconds=299)
    assert alice.receive().status_code == 204
    clock.now += timedelta(seconds=1)
    assert alice.remove(first["receipt"]).status_code == 404
    second = alice.receive(visibility_timeout=5).json()
    assert alice.remove(first["receipt"]).status_code == 404
    clock.now += timedelta(seconds=5)
    third = alice.receive().json()
    assert [(each["search"]["id"], each["receive_count"]) for each in (second, third)] == [
        (search_id, 2),
        (search_id, 3),
    ]
    assert alice.remove(third["receipt"]).status_code == 204
    clock.now += timedelta(days=1)
    assert alice.receive().status_code == 204


def test_a_queue_is_one_users_and_one_names(alice, caller):
    bob, search_id = caller("bob"), finished(alice, key="k")
    assert (bob.receive().status_code, alice.receive("other").status_code) == (204, 204)
    assert bob.send(key="k").json()["id"] != search_id
    receipt = alice.receive("LAB").json()["receipt"]
    assert (bob.remove(receipt).status_code, alice.remove(receipt, "other").status_code) == (404, 404)
    assert not QueueMessage.objects.filter(delivered=True).exists()


def test_a_repeat_with_the_same_key_is_not_searched_again(alice):
    search_id = finished(alice, key="sample 7")
    alice.remove(alice.receive().json()["receipt"])
    assert alice.send(key="sample 7").json()["id"] == search_id
    assert "other data" in alice.send(key="sample 7", text="18.4 58.3").json()["error"]
    assert (Search.objects.count(), alice.receive().status_code) == (1, 204)


def test_bad_calls_are_explained_and_store_nothing(alice, settings):
    refusals = [alice.receive(visibility_timeout=bad) for bad in ("-1", "nan", "inf", "soon", "", "43201")]
    refusals += [
        alice.send("a b"),
        alice.send("%00"),
        alice.send("q" * 81),
        alice.send(key="k" * 201),
        alice.send(id=1),
    ]
    assert {(each.status_code, bool(each.json()["error"])) for each in refusals} == {(400, True)}
    assert (alice.remove("nonsense").status_code, alice.get("/api/v1/queues/lab/receive").status_code) == (404, 405)
    settings.NMRSITE_MAX_QUEUED = 0
    assert alice.send().headers["Retry-After"]
    assert not Search.objects.exists()


def test_queues_need_a_token_and_a_login_will_not_do(admin_client):
    queue = "/api/v1/queues/lab"
    for answer in map(
        admin_client.generic,
        ["POST", "POST", "DELETE"],
        [f"{queue}/{end}" for end in ("searches", "receive", "receipts/1")],
    ):
        assert (answer.status_code, answer.headers["WWW-Authenticate"]) == (401, "Bearer")
    admin_client.post("/api/v1/searches", QUERY, "application/json")
    assert Search.objects.get().user is None


def test_ordinary_calls_accept_a_valid_token_and_refuse_any_other(alice, client):
    address = alice.post("/api/v1/searches", QUERY, "application/json").headers["Location"]
    for bad in ("Bearer", "Bearer wrong", "bearer é", f"Bearer {Token.objects.get().digest}"):
        headers = {"Authorization": bad}
        assert client.post("/api/v1/searches", QUERY, "application/json", headers=headers).status_code == 401
        assert client.get(address, headers=headers).status_code == 401
    assert Search.objects.get().user == alice.user
    assert client.get(address, headers={"Authorization": "Basic cHJveHk6cHJveHk="}).status_code == 200


@pytest.mark.parametrize("way", ["token", "prefix", "user", "admin", "delete"])
def test_revoking_a_token_keeps_the_queue(alice, caller, admin_client, way):
    bob, search_id, row = caller("bob"), finished(alice), alice.user.tokens.get()
    if way == "admin":
        page = admin_client.post("/admin/nmr/token/", {"action": "revoke", "_selected_action": row.pk}, follow=True)
        assert "Tokens revoked: 1" in page.text
    elif way == "delete":
        admin_client.post(f"/admin/nmr/token/{row.pk}/delete/", {"post": "yes"})
    else:
        command("revoketoken", {"token": alice.token, "prefix": row.prefix, "user": "--user=alice"}[way])
    assert (alice.receive().status_code, bob.receive().status_code) == (401, 204)
    assert caller("alice").receive().json()["search"]["id"] == search_id


def test_an_inactive_users_tokens_stop_working(alice):
    User.objects.update(is_active=False)
    assert alice.receive().status_code == 401
    assert "inactive" in command("listtokens")
    with pytest.raises(CommandError, match="inactive"):
        command("createtoken", "alice")


def test_createtoken_prints_only_the_token_and_stores_only_its_hash(admin_client):
    [token] = command("createtoken", "carol", "--label", "400 MHz").splitlines()
    user = Token.objects.owner(token)
    assert (user.username, user.has_usable_password(), user.is_staff) == ("carol", False, False)
    assert command("listtokens").split() == [token[:12], str(timezone.now().date()), "valid", "carol", "400", "MHz"]
    page = admin_client.get(f"/admin/nmr/token/{Token.objects.get().pk}/change/").text
    assert token[:12] in page
    assert token[12:] not in f"{Token.objects.values().get()}{page}"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["createtoken", "Alice"], "Did you mean “alice”"),
        (["createtoken", "a b"], "valid username"),
        (["createtoken", "alice", "--label", "x" * 101], "at most 100"),
        (["revoketoken", "nmr_"], "no such token"),
        (["revoketoken", "--user", "bob"], "no such token"),
    ],
)
def test_token_commands_refuse_mistakes(alice, arguments, cause):
    with pytest.raises(CommandError, match=cause):
        command(*arguments)
    assert (User.objects.count(), Token.objects.filter(revoked=None).count()) == (1, 1)
