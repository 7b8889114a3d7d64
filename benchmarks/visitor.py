"""A user of the site, in this process: requests pass through every middleware, but no socket."""

import sys
from functools import partial
from typing import Any

from benchmarks import pages
from benchmarks.growing import OWNER
from benchmarks.timing import timed

PAGE_SECONDS = pages.TARGET_MS / 1000


class Visitor:
    """The owner of the stored searches, with a session and a token. A request that is refused ends the run."""

    def __init__(self) -> None:
        from django.contrib.auth.models import User
        from django.test import Client

        from nmr.models import Token

        self.user = User.objects.get(username=OWNER)
        self.browser = Client(headers={"host": "localhost"})
        self.browser.force_login(self.user)
        self.script = Client(headers={"host": "localhost", "authorization": f"Bearer {Token.objects.issue(self.user)}"})

    def ask(self, method: str, address: str, *body: Any) -> Any:
        response = getattr(self.script if address.startswith("/api/") else self.browser, method)(address, *body)
        if response.status_code >= 400:
            sys.exit(f"{address} answered {response.status_code}: {response.getvalue()[:300]!r}")
        for _ in response:  # a streamed download does its work only as it is read
            pass
        return response

    def submit(self, address: str, fields: dict[str, Any]) -> str:
        """Send a form, and give the address that it leads to."""
        response = self.ask("post", address, fields)
        if response.status_code != 302:
            sys.exit(f"{address} did not accept the form.")
        return str(response["Location"])

    def search(self, *body: Any) -> Any:
        address = self.ask("post", "/api/v1/searches", *body)["Location"]
        work_off()
        reply = self.ask("get", address).json()
        if reply["status"] != "done":
            sys.exit(f"A search failed: {reply['error']}")
        return reply

    def search_for(self, query: dict[str, Any]) -> Any:
        return self.search(query, "application/json")

    def search_file(self, name: str, content: bytes) -> Any:
        return self.search({"files": upload(name, content)})

    def time_page(self, work: str, address: str, repeats: int = 5) -> None:
        """Of five, the median is neither the first, which compiles templates, nor one that collects garbage."""
        interface = {"api": "API", "admin": "Admin"}.get(address.split("/")[1], "Page")
        timed(interface, work, partial(self.ask, "get", address), repeats, PAGE_SECONDS)

    def time_exports(self, work: str, address: str, repeats: int) -> None:
        from nmr.exports import FORMATS

        for extension in FORMATS:
            timed("Export", f"{work}, {extension}", partial(self.ask, "get", f"{address}/export.{extension}"), repeats)


def upload(name: str, content: bytes) -> Any:
    from django.core.files.uploadedfile import SimpleUploadedFile

    return SimpleUploadedFile(name, content)


def work_off() -> None:
    """The worker's part."""
    from nmr.searching import run_search
    from nmr.statements import next_in_line

    while waiting := next_in_line(1):
        run_search(waiting[0])
