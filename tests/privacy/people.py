"""Visitors, and the secret that some of them must never learn."""

from django.test import Client

from nmr.models import Batch, Search, Token
from nmr.searching import run_search

API = "/api/v1/searches"
# Made-up shifts. A query lies beside them, so that an echo of the query is not taken for a leak.
CANARY_RECORD = {
    "id": "canary-1",
    "name": "canaryol",
    "smiles": "BrCC(I)C(F)C(=O)CCl",
    "spectra": [{"kind": "13C", "shifts": [23.4567, 35.6789, 47.8912, 93.2198, 199.1234]}],
}
NEAR_CANARY = "23.4 35.6 47.8 93.2 199.1"


class Person(Client):
    """A browser and, with an account, a token."""

    def __init__(self, user=None):
        super().__init__(headers={"Authorization": f"Bearer {Token.objects.issue(user)}"} if user else None)
        self.user = user
        if user:
            self.force_login(user)

    def search(self, text=NEAR_CANARY, **fields):
        """Search from the form, and give the finished search."""
        search_id = self.post("/", {"text": text, **fields}).url.rpartition("/")[2]
        run_search(search_id)
        return Search.objects.get(id=search_id)

    def ask(self, **query):
        """Search through the API, and give the reply."""
        accepted = self.post(API, {"text": NEAR_CANARY, **query}, "application/json")
        run_search(accepted.json()["id"])
        return self.get(accepted.headers["Location"]).json()

    def send_batch(self):
        """Give a finished batch of one sample."""
        accepted = self.post("/api/v1/batches", {"id": "flask 1", "text": NEAR_CANARY}, "application/json")
        batch = Batch.objects.get(id=accepted.json()["id"])
        while waiting := batch.searches.filter(status="queued").first():
            run_search(waiting.id)
        return batch

    def sees(self, search_id):
        statuses = {self.get(f"{root}/{search_id}").status_code for root in ("/searches", API)}
        assert statuses in ({200}, {404})
        return statuses == {200}
