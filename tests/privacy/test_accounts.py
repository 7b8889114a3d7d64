import re

from django.db import connection
from django.test.utils import CaptureQueriesContext
from playwright.sync_api import expect

from nmr.accounts.history import PAGE_SIZE
from nmr.models import Search, Token
from nmr.searching import run_search
from tests.accessibility import PHONE, assert_accessible
from tests.privacy.people import Person
from tests.sites import ETHYL_ACETATE


def listed(person, page=1):
    return re.findall(r'href="/searches/([\w-]+)"', person.get("/history", {"searches": page}).text)


def queries(person, address):
    with CaptureQueriesContext(connection) as captured:
        assert person.get(address).status_code == 200
    return len(captured)


def test_history_lists_only_ones_own(starter, member, outsider, anonymous):
    searches = {person: person.search(ETHYL_ACETATE) for person in (member, outsider, anonymous)}
    for person, search in searches.items():
        assert listed(person) == [str(search.id)]
    assert listed(Person()) == []


def test_history_does_not_call_a_mixture_a_match(starter, member):
    member.search(ETHYL_ACETATE, mixture="on")
    history = member.get("/history").text
    assert "Mixture" in history
    assert "Match" not in history


def test_history_is_paged_and_its_queries_do_not_grow(starter, member):
    oldest = member.search(ETHYL_ACETATE)
    member.send_batch()
    few = queries(member, "/history"), queries(member, "/accounts/")
    for _ in range(PAGE_SIZE):
        member.search(ETHYL_ACETATE)
        member.send_batch()
        Token.objects.issue(member.user)
    assert (queries(member, "/history"), queries(member, "/accounts/")) == few
    assert len(listed(member)) == PAGE_SIZE
    assert listed(member, 2) == [str(oldest.id)]


def test_a_hidden_batch_is_listed_for_its_maker_to_delete(canary, member, outsider):
    batch = member.send_batch()
    assert f'href="/batches/{batch.id}"' in member.get("/history").text
    assert str(batch.id) not in outsider.get("/history").text
    member.user.groups.clear()
    assert f'href="/batches/{batch.id}"' not in member.get("/history").text
    member.post(re.search(r"/batches/[\w-]+/delete", member.get("/history").text)[0])
    assert not Search.objects.exists()


def test_a_token_is_shown_once_and_revoked_only_by_its_owner(member, outsider):
    secret = re.search(r"nmr_\w{64}", member.post("/accounts/", {"label": "robot"}).text)[0]
    assert secret not in member.get("/accounts/").text
    revoke = f"/accounts/tokens/{Token.objects.get(label='robot').id}/revoke"
    outsider.post(revoke)
    assert Token.objects.owner(secret) == member.user
    member.post(revoke)
    assert Token.objects.owner(secret) is None


def test_a_chemist_signs_in_searches_deletes_and_signs_out_on_a_phone(live_server, page, canary, member, tmp_path):
    def check(name):
        assert_accessible(page)
        page.screenshot(path=tmp_path / f"{name}.png", full_page=True)

    def press(role, name):
        with page.expect_navigation():
            page.get_by_role(role, name=name).first.press("Enter")

    def type_in(*texts):
        for text in texts[:-1]:
            page.keyboard.type(text)
            page.keyboard.press("Tab")
        with page.expect_navigation():
            page.keyboard.type(f"{texts[-1]}\n")

    page.set_viewport_size(PHONE)
    page.goto(f"{live_server}/history")
    check("empty")
    page.goto(f"{live_server}/accounts/")
    page.get_by_label("Username").focus()
    type_in("member", "wrong")
    expect(page.get_by_role("alert")).to_contain_text("correct username and password")
    check("sign-in")
    page.get_by_label("Password").focus()
    type_in("tetramethylsilane")
    page.get_by_label("What will use it").focus()
    type_in("autosampler")
    expect(page.get_by_role("status")).to_contain_text("nmr_")
    check("account")
    press("link", "Change password")
    check("password")
    page.get_by_label("Old password").focus()
    type_in("tetramethylsilane", "deuterochloroform", "deuterochloroform")
    expect(page.get_by_role("status")).to_contain_text("password is changed")

    run_search(Search.objects.create(user=member.user, query={"text": ETHYL_ACETATE}, label="Fraction 3").id)
    member.send_batch()
    press("link", "History")
    check("history")
    press("link", "Delete")
    check("delete")
    press("button", "Delete search")
    check("deleted")
    assert not Search.objects.filter(batch=None).exists()
    press("link", "Account")
    press("button", "Sign out")
    expect(page.get_by_role("link", name="Sign in")).to_be_visible()


def test_a_link_that_does_not_open_suggests_signing_in(client, admin_client):
    address = "/searches/00000000-0000-4000-8000-000000000000"
    assert "may need to sign in" in client.get(address).text
    assert "may need to sign in" not in admin_client.get(address).text
