import re
from uuid import uuid4

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils.html import escape

from nmr.examples import EXAMPLES
from nmr.models import Library, Search
from nmr.searching import claim, run_search, submit
from search_engine.query import Query
from tests.sites import ETHYL_ACETATE

pytestmark = pytest.mark.django_db


def without_token(page):
    """Also without the libraries that a new search could choose from."""
    return re.sub('(?s)name="csrfmiddlewaretoken" value=".*?"|<fieldset.*?</fieldset>', "", page)


def search_with(client, **fields):
    url = client.post("/", fields).url
    run_search(Search.objects.get().id)
    return client.get(url)


# The others need the whole starter: see tests/prediction/test_starter.py.
@pytest.mark.parametrize("example", EXAMPLES[-2:], ids=lambda example: example.name)
def test_each_example_finds_its_compound(client, starter, example):
    page = search_with(client, text=example.text, nucleus=example.nucleus, solvent=example.solvent)
    assert page.context["reply"]["results"][0]["name"].lower() == example.name.lower()
    assert page.context["reply"]["verdict"] != "none"
    assert escape(Library.objects.get().licence) in page.text


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "empty"), ("27.9 <b>x</b>", "is not a number"), ("27.9 nan", "NaN"), ("27.9 999", "outside the range")],
)
def test_bad_text_is_explained_and_kept(client, text, cause):
    page = client.post("/", {"text": text}).text
    assert cause in page
    assert f"{escape(text)}</textarea>" in page
    assert "<b>" not in page
    assert not Search.objects.exists()


def test_an_uploaded_list_is_searched(client, starter):
    page = search_with(client, files=SimpleUploadedFile("peaks.txt", ETHYL_ACETATE.encode()))
    assert page.context["reply"]["results"][0]["formula"] == "C4H8O2"


def test_a_failed_search_says_why(client):
    page = search_with(client, files=SimpleUploadedFile("peaks.txt", b"27.9\nabc"))
    assert "peaks.txt: “abc” on line 2 is not a number" in page.text


def test_the_page_follows_a_search_through_the_queue(client):
    first, second = submit(Query(text="30.1")), submit(Query(text="30.2"))
    assert "number 2 in the queue" in client.get(second.get_absolute_url()).text
    claim(first.id)
    assert "number 1 in the queue" in client.get(second.get_absolute_url()).text
    assert "<h1>Running" in client.get(first.get_absolute_url()).text


def test_results_outlive_their_library(client, starter):
    before = without_token(search_with(client, text=ETHYL_ACETATE).text)
    Library.objects.all().delete()
    url = Search.objects.get().get_absolute_url()
    assert without_token(client.get(url).text) == before
    assert "<svg" in client.get(f"{url}/1.svg").text


def test_results_are_kept_private(client):
    headers = client.get(submit(Query(text="30.1")).get_absolute_url()).headers
    assert "noindex" in headers["X-Robots-Tag"]
    assert headers["Referrer-Policy"] == "same-origin"
    assert "default-src 'self'" in headers["Content-Security-Policy"]
    assert client.get(f"/searches/{uuid4()}").status_code == 404


def test_the_home_page_offers_nmrshiftdb2_until_there_is_more_than_the_starter(client, starter):
    assert "loadreference nmrshiftdb2" in client.get("/").text
    Library.objects.create(name="nmrshiftdb2")
    assert "loadreference nmrshiftdb2" not in client.get("/").text


def test_a_solvent_line_that_was_set_aside_is_not_counted_as_unmatched(client, starter):
    assert "13C: 4 of 4 peaks matched" in search_with(client, text=f"{ETHYL_ACETATE} 77.16", solvent="CDCl3").text
