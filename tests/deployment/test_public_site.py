"""What docs/deployment.md tells an operator to do."""

import json
import os
import re
import shutil
import socket
import ssl
import subprocess
import sys
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection, HTTPSConnection
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, HTTPSHandler, Request, build_opener

import pytest

from search_engine.limits import MAX_UPLOAD_BYTES
from tests.clusters import Cluster
from tests.conftest import missing
from tests.services import Nginx
from tests.sites import ETHYL_ACETATE, NMRSITE, ROOT, environment, eventually, nmrsite

KEY = "0123456789abcdef" * 4
PUBLIC = {"NMRSITE_HTTPS": "1", "NMRSITE_HOSTS": "nmr.example.org", "NMRSITE_SECRET_KEY": KEY}


def test_the_deployment_check_is_clean(tmp_path):
    assert "no issues" in Cluster(tmp_path, **PUBLIC).nmrsite("check", "--deploy", "--fail-level=WARNING")


def test_machines_with_one_key_accept_each_others_signatures(tmp_path):
    def signature(machine, **variables):
        code = "from django.core.signing import Signer; print(Signer().sign('session'))"
        return Cluster(tmp_path / machine, **variables).nmrsite("shell", "--verbosity=0", "--command", code)

    assert signature("a", **PUBLIC) == signature("b", **PUBLIC) != signature("b")


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("NMRSITE_SECRET_KEY", "hunter2", "50 characters"),
        ("NMRSITE_HTTPS", "true", "must be 1 or 0"),
        ("NMRSITE_DISPATCH", "celery", "needs NMRSITE_BROKER_URL"),
        ("DATABASE_URL", "mysql://nmr:hunter2@127.0.0.1/nmr", "must begin with postgresql://"),
        ("DATABASE_URL", "postgresql://nmr:hunter2#/@127.0.0.1/nmr", "Percent-encode"),
    ],
)
def test_a_bad_setting_is_named_and_no_secret_is_shown(name, value, cause, tmp_path, monkeypatch):
    monkeypatch.setenv(name, value)
    run = nmrsite(tmp_path, "check", check=False)
    assert run.returncode
    assert cause in run.stderr
    assert "hunter2" not in run.stderr


def test_the_proxy_lets_the_largest_upload_through():
    megabytes = re.search(r"client_max_body_size (\d+)m", (ROOT / "deploy/nginx.conf").read_text())[1]
    assert int(megabytes) * 2**20 > MAX_UPLOAD_BYTES


def test_a_search_from_the_form_works_through_nginx_and_tls(tmp_path):
    if reason := Nginx.lacks():
        missing(reason)
    with Cluster(tmp_path, **PUBLIC, NMRSITE_WORKERS=1) as cluster:
        port = cluster.start_web(wait=False).url.rpartition(":")[2]
        eventually(cluster.is_healthy)
        direct = HTTPConnection("127.0.0.1", int(port))
        direct.request("GET", "/")
        assert direct.getresponse().headers["Location"].startswith("https://")
        with Nginx(port) as proxy:
            trust = ssl.create_default_context(cafile=proxy.folder / "fullchain.pem")
            browser = build_opener(HTTPSHandler(context=trust), jar := HTTPCookieProcessor())
            assert "max-age" in browser.open(proxy.url).headers["Strict-Transport-Security"]
            (cookie,) = jar.cookiejar
            assert cookie.secure
            form = urlencode({"text": ETHYL_ACETATE, "csrfmiddlewaretoken": cookie.value}).encode()
            results = browser.open(Request(proxy.url, form, {"Origin": proxy.url})).url
            assert results.startswith(f"{proxy.url}/searches/")
            reply = json.load(browser.open(f"{results.replace('/searches/', '/api/v1/searches/')}?wait=60"))
            assert reply["results"][0]["name"] == "ethyl acetate"


@pytest.mark.parametrize(
    ("body", "refused"), [(None, 0), (b"text=30.1", 0), (bytes(200_000), 6)], ids=["pages", "typed", "uploads"]
)
def test_the_proxy_counts_only_uploads_against_an_address(body, refused):
    """A class behind one address has hundreds of requests under way, for its pages and their drawings."""
    if reason := Nginx.lacks():
        missing(reason)
    with socket.create_server(("127.0.0.1", 0), backlog=100) as site, Nginx(site.getsockname()[1]) as proxy:
        trust = ssl.create_default_context(cafile=proxy.folder / "fullchain.pem")
        with ExitStack() as open_now:
            clients = [HTTPSConnection("127.0.0.1", proxy.port, context=trust, timeout=10) for _ in range(70)]
            for client in clients:
                open_now.callback(client.close)
                client.request("POST" if body else "GET", "/", body)
            site.settimeout(10)
            for _ in range(len(clients) - refused):  # the site answers none of these, so all stay under way
                open_now.enter_context(site.accept()[0])
            for answer in (client.getresponse() for client in clients[len(clients) - refused :]):
                assert (answer.status, answer.headers["Retry-After"]) == (429, "5")
                assert "too many uploads" in json.load(answer)["error"]


def test_the_proxy_names_the_limit_on_uploads():
    if reason := Nginx.lacks():
        missing(reason)
    with socket.create_server(("127.0.0.1", 0)) as site, Nginx(site.getsockname()[1]) as proxy:
        trust = ssl.create_default_context(cafile=proxy.folder / "fullchain.pem")
        with closing(HTTPSConnection("127.0.0.1", proxy.port, context=trust, timeout=10)) as client:
            client.request("POST", "/api/v1/searches", headers={"Content-Length": 2 * MAX_UPLOAD_BYTES})
            answer = client.getresponse()
            assert (answer.status, answer.headers["Content-Type"]) == (413, "application/json")
            assert f"{MAX_UPLOAD_BYTES // 10**6} MB" in json.load(answer)["error"]


def test_a_name_that_the_site_lacks_is_explained(client, caplog):
    page, api = (client.get(path, headers={"Host": "nmr.example.org"}) for path in ("/", "/api/v1/compounds"))
    assert page.status_code == api.status_code == 400
    assert "NMRSITE_HOSTS" in page.text
    assert "NMRSITE_HOSTS" in api.json()["error"]
    assert "ALLOWED_HOSTS" not in caplog.text


def test_serve_says_where_a_deployed_site_listens_and_keeps_its_data(postgresql, tmp_path):
    url = postgresql.new_database()
    variables = environment(tmp_path) | PUBLIC | {"DATABASE_URL": url, "NMRSITE_WORKERS": "1"}
    with subprocess.Popen([*NMRSITE, "serve", "--port=0"], env=variables, stdout=subprocess.PIPE, text=True) as server:
        address, data = server.stdout.readline(), server.stdout.readline()
        server.terminate()
    assert "waits for its HTTPS proxy" in address
    assert data == f"Its data is in the PostgreSQL database {url.rpartition('/')[2]}\n"


def follow_the_manual(heading, cluster):
    """Runs the commands under a heading of the page, as written."""
    page = (ROOT / "docs/deployment.md").read_text()
    commands = re.search(rf"### {heading}\n.*?```sh\n(.*?)```", page, re.DOTALL)[1]
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    variables = os.environ | cluster.variables | {"NMRSITE_HOME": str(cluster.home), "PATH": path}
    variables["DJANGO_SETTINGS_MODULE"] = "nmrsite.settings"
    subprocess.run(["sh", "-ec", commands], env=variables, cwd=cluster.folder.parent, check=True)


@contextmanager
def machine(folder, server):
    folder.mkdir()
    with Cluster(folder, server and server.new_database(), NMRSITE_WORKERS=1) as cluster:
        yield cluster


@pytest.mark.parametrize("database", ["SQLite", "PostgreSQL"])
def test_a_backup_of_a_running_site_restores_on_an_empty_machine(database, request, tmp_path):
    if not shutil.which(tool := "sqlite3" if database == "SQLite" else "pg_dump"):
        missing(f"needs {tool} on PATH")
    server = request.getfixturevalue("postgresql") if database == "PostgreSQL" else None
    record = {"id": "x", "name": "our compound", "spectra": [{"kind": "13C", "shifts": [11.1, 99.9, 188.8]}]}
    (tmp_path / "lab.jsonl").write_text(json.dumps(record))
    with machine(tmp_path / "old", server) as old:
        old.nmrsite("loadreference", tmp_path / "lab.jsonl")
        before = old.start_web().reply(old.site.submit(text=ETHYL_ACETATE))
        follow_the_manual(f"Back up {database}", old)
    (backup,) = tmp_path.glob("backup.*")
    assert backup.stat().st_mode & 0o077 == 0
    with machine(tmp_path / "new", server) as new:
        follow_the_manual(f"Restore {database}", new)
        assert before["status"] == "done"
        assert new.start_web().reply(before) == before
        assert new.site.best_name("11.1 99.9 188.8") == "our compound"


def test_a_site_moves_from_sqlite_to_postgresql(postgresql, tmp_path):
    record = {"id": "x", "name": "our compound", "spectra": [{"kind": "13C", "shifts": [11.1, 99.9, 188.8]}]}
    (tmp_path / "lab.jsonl").write_text(json.dumps(record))
    with machine(tmp_path / "site", None) as old:
        old.nmrsite("loadreference", tmp_path / "lab.jsonl")
        before = old.start_web().reply(old.site.submit(text=ETHYL_ACETATE))
    with Cluster(tmp_path / "site", postgresql.new_database(), NMRSITE_WORKERS=1) as new:
        follow_the_manual("Move from SQLite to PostgreSQL", new)
        assert new.start_web().reply(before) == before
        assert new.site.best_name("11.1 99.9 188.8") == "our compound"
