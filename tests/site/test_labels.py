"""How pages name a search."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from tests.batches.helpers import ETHYL_ACETATE, TOLUENE, search, send, work

pytestmark = pytest.mark.usefixtures("starter")


def test_a_label_cannot_reverse_the_text_after_it(client):
    address = f"/searches/{search(client, text=ETHYL_ACETATE, id='flask' + chr(0x202E) + '7')}"
    page = client.get(address)
    assert "flask7" in page.text
    assert int(page["Content-Length"]) == len(page.content)
    assert client.get(f"/api/v1{address}").json()["label"] == "flask\u202e7"


def test_a_sample_may_be_number_zero(client):
    address, _ = send(client, json.dumps({"id": 0, "text": ETHYL_ACETATE}), "samples.jsonl")
    work()
    assert ">0</a>" in client.get(address.removeprefix("/api/v1")).text


def test_the_history_says_what_was_searched_and_how(client):
    blend = json.dumps({"text": f"{ETHYL_ACETATE} {TOLUENE}", "mode": "mixture"})
    client.post("/", {"text": ETHYL_ACETATE})
    client.post("/", {"files": SimpleUploadedFile("blend.jsonl", blend.encode())})
    work()
    page = client.get("/history").text
    assert page.index("blend.jsonl") < page.index("Mixture.") < page.index(ETHYL_ACETATE)


def test_what_is_typed_into_a_peak_table_comes_back_as_text(client):
    address = reverse("search_again", args=[search(client, text=ETHYL_ACETATE)])
    page = client.post(address, {"use-0-0": "on", "shift-0-0": '"><b>{key}'})
    assert 'name="shift-0-0" value="&quot;&gt;&lt;b&gt;{key}"' in page.text
