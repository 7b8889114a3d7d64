import json
import re
import time
from io import StringIO
from uuid import uuid4

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from nmr.searching import run_search
from tests.sites import ETHYL_ACETATE

pytestmark = pytest.mark.django_db
URL = "/api/v1/searches"


def finished(client, accepted):
    assert (accepted.status_code, accepted.json()["status"]) == (202, "queued")
    run_search(accepted.json()["id"])
    return client.get(accepted.headers["Location"]).json()


def test_api_and_command_line_give_the_same_reply(client, starter, tmp_path):
    query = {"id": "sample 7", "text": ETHYL_ACETATE}
    reply = finished(client, client.post(URL, query, "application/json"))
    assert (reply["label"], reply["results"][0]["formula"]) == ("sample 7", "C4H8O2")
    assert reply["query"]["spectra"][0]["shifts"] == [14.2, 21.0, 60.5, 171.4]
    assert re.fullmatch(r"[01]\.\d{4}", reply["results"][0]["score"])

    (tmp_path / "query.json").write_text(json.dumps(query))
    call_command("search", "--json", tmp_path / "query.json", stdout=(output := StringIO()))
    assert json.loads(output.getvalue()) | {name: reply[name] for name in ("id", "reading", "searched")} == reply


def test_the_command_line_answers_every_query_in_order(starter, tmp_path):
    lines = [json.dumps({"id": 1, "text": "x"}), "{", "", "[]", json.dumps({"id": 2, "text": ETHYL_ACETATE})]
    (tmp_path / "q.jsonl").write_text("\n".join(lines))
    output = StringIO()
    with pytest.raises(CommandError, match="4 of the searches failed"):
        call_command("search", "--json", tmp_path / "q.jsonl", tmp_path / "gone.txt", stdout=output)
    replies = [json.loads(line) for line in output.getvalue().splitlines()]
    assert [reply["status"] for reply in replies] == ["failed", "failed", "failed", "done", "failed"]
    assert (replies[0]["label"], replies[3]["label"]) == (1, 2)


def test_files_come_with_options(client, starter):
    fields = {"files": SimpleUploadedFile("a.txt", ETHYL_ACETATE.encode()), "limit": "1", "solvent": "CDCl3"}
    reply = finished(client, client.post(URL, fields))
    assert (len(reply["results"]), reply["query"]["spectra"][0]["solvent"]) == (1, "CDCl3")


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("", "not valid JSON"),
        ("[]", "object"),
        ("{}", "empty"),
        ('{"shifts": [1]}', "unknown field"),
        ('{"spectra": [{"kind": "13C", "shifts": [NaN]}]}', "NaN"),
        ('{"text": "30.1", "id": "\\u0000"}', "null character"),
        ('{"text": "30.1", "id": "\\ud800"}', "Unicode"),
    ],
)
def test_bad_input_gets_400_and_its_cause(client, body, cause):
    response = client.post(URL, body, "application/json")
    assert response.status_code == 400
    assert cause in response.json()["error"]


def test_other_mistakes_are_answered_in_json(client, settings):
    settings.NMRSITE_MAX_REQUEST_BYTES = 10
    responses = [client.get(URL), client.get(f"{URL}/{uuid4()}"), client.get(f"{URL}/7")]
    responses += [client.get(f"{URL}/{uuid4()}?wait=nan"), client.post(URL, {"text": ETHYL_ACETATE})]
    assert [response.status_code for response in responses] == [405, 404, 404, 400, 413]
    assert all(response.json()["error"] for response in responses)


def test_wait_holds_an_unfinished_search(client):
    url = client.post(URL, {"text": "30.1"}, "application/json").headers["Location"]
    start = time.monotonic()
    assert client.get(f"{url}?wait=0.2").json()["status"] == "queued"
    assert time.monotonic() - start >= 0.2


@pytest.mark.parametrize("sent_as", [{"content_type": "application/json"}, {}], ids=["JSON", "form"])
def test_too_much_text_is_refused_with_the_limit(client, settings, sent_as):
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE = 1000
    response = client.post("/api/v1/searches", {"text": "20.1 " * 300}, **sent_as)
    assert (response.status_code, "the limit is 0.001 MB" in response.json()["error"]) == (413, True)
