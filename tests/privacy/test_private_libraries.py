import json
from io import StringIO

import pytest
from django.contrib.auth.models import User
from django.core.management import CommandError, call_command

from nmr.access import libraries_for
from nmr.models import Library
from nmr.searching import run_search
from tests.privacy.people import API, CANARY_RECORD, NEAR_CANARY, Person
from tests.sites import ETHYL_ACETATE


def test_only_members_find_a_private_compound(canary, member, outsider, anonymous):
    assert member.ask()["results"][0]["name"] == "canaryol"
    for person in (outsider, anonymous):
        reply = person.ask()
        assert [library["name"] for library in reply["libraries"]] == ["starter"]
        assert "canary" not in json.dumps(reply)


def test_the_operator_finds_it_on_the_command_line(canary, tmp_path):
    (file := tmp_path / "shifts.txt").write_text(NEAR_CANARY)
    call_command("search", file, json=True, stdout=(out := StringIO()))
    assert json.loads(out.getvalue())["results"][0]["name"] == "canaryol"


def test_a_link_opens_only_for_those_who_may_see_its_libraries(canary, member, outsider, admin_user):
    private, public = member.search(), member.search(libraries=["starter"])
    assert member.sees(private.id)
    assert Person(admin_user).sees(private.id)
    assert outsider.sees(public.id)
    assert not outsider.sees(private.id)


def test_a_waiting_or_failed_search_does_not_give_the_name_away(canary, member, outsider):
    waiting = member.post(API, {"text": NEAR_CANARY, "libraries": [canary.name]}, "application/json").json()
    failed = member.ask(libraries=["misspelt"])
    assert canary.name in failed["error"]
    assert not outsider.sees(waiting["id"])
    assert not outsider.sees(failed["id"])


def test_a_forbidden_name_is_answered_as_an_unknown_one(canary, outsider):
    def answers(name):
        form = outsider.post("/", {"text": NEAR_CANARY, "libraries": [name]}).context["form"]
        return f"{outsider.ask(libraries=[name])['error']} {form.errors['libraries']}".replace(name, "NAME")

    assert answers(canary.name) == answers("no-such-library")


def test_making_a_library_private_hides_earlier_results_whatever_becomes_of_it(starter, group, member, outsider):
    search = outsider.search(ETHYL_ACETATE)
    assert outsider.sees(search.id)
    library = Library.objects.get()
    library.name, library.group = "renamed", group
    library.save()
    assert member.sees(search.id)
    assert not outsider.sees(search.id)
    history = outsider.get("/history").text
    assert "Hidden" in history
    assert "acetate" not in history.lower()
    library.delete()
    assert member.sees(search.id)
    assert not outsider.sees(search.id)
    group.delete()
    assert not member.sees(search.id)
    assert outsider.delete(f"{API}/{search.id}").status_code == 204


def test_deleting_the_group_leaves_the_library_to_superusers(canary, group, member, admin_user):
    group.delete()
    assert canary in libraries_for(admin_user)
    assert canary not in libraries_for(member.user)
    assert canary not in libraries_for(None)


@pytest.mark.parametrize("leave", [lambda user: user.groups.clear(), lambda user: User.objects.update(is_active=False)])
def test_the_worker_goes_by_the_makers_rights_when_it_runs(canary, member, anonymous, leave):
    search_id = member.post(API, {"text": NEAR_CANARY}, "application/json").json()["id"]
    leave(member.user)
    run_search(search_id)
    reply = anonymous.get(f"{API}/{search_id}")
    assert reply.json()["status"] == "done"
    assert "canary" not in reply.text


def test_a_queue_delivers_a_hidden_search_as_a_failure(canary, member):
    def put():
        body = {"id": "tube 7", "text": NEAR_CANARY}
        return member.post("/api/v1/queues/q/searches", body, "application/json", headers={"Idempotency-Key": "7"})

    run_search(put().json()["id"])
    member.user.groups.clear()
    delivery = member.post("/api/v1/queues/q/receive")
    assert (delivery.json()["search"]["status"], delivery.json()["search"]["label"]) == ("failed", "tube 7")
    assert "canary" not in delivery.text + put().text


def test_loading_keeps_a_library_private_and_refuses_an_unknown_group(canary, tmp_path):
    (file := tmp_path / "more.jsonl").write_text(json.dumps(CANARY_RECORD | {"id": "canary-2"}))
    call_command("loadreference", file, library=canary.name, stdout=StringIO())
    with pytest.raises(CommandError, match=r"no group named “synthesys”.*synthesis"):
        call_command("loadreference", file, group="synthesys")
    assert [library.name for library in libraries_for(None)] == ["starter"]


def test_the_admin_makes_a_library_private_and_public_again(starter, group, admin_client):
    address, fields = f"/admin/nmr/library/{Library.objects.get().pk}/change/", {"name": "starter", "enabled": "on"}
    admin_client.post(address, fields | {"group": group.pk})
    assert not libraries_for(None)
    admin_client.post(address, fields)
    assert libraries_for(None)
