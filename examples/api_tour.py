# %% [markdown]
# # The API from Python
# Start a site with `nmrsite serve`. Then run this file, or open it as a notebook in VS Code, Spyder or Jupytext.
# It needs only the standard library. Set NMRSITE_URL for another site, and NMRSITE_TOKEN to search as yourself.

# %%
import csv
import json
import os
import time
from typing import Any
from urllib.parse import urlencode
from urllib.request import Request, urlopen

API = os.environ.get("NMRSITE_URL", "http://127.0.0.1:8000").rstrip("/") + "/api/v1"
HEADERS = {"Content-Type": "application/json"}
if token := os.environ.get("NMRSITE_TOKEN"):
    HEADERS["Authorization"] = f"Bearer {token}"


def call(method: str, path: str, body: object = None, delete_token: str = "") -> Any:
    data = None if body is None else json.dumps(body).encode()
    headers = HEADERS | ({"X-Delete-Token": delete_token} if delete_token else {})
    with urlopen(Request(API + path, data, headers, method=method)) as response:
        is_json = response.headers.get_content_type() == "application/json"
        return json.load(response) if is_json else response.read().decode("utf-8-sig")


def finished(path: str) -> Any:
    """A busy server may cut a wait short, so ask until the work is over."""
    while (reply := call("GET", f"{path}?wait=20"))["status"] in ("queued", "running"):
        time.sleep(1)
    if reply["status"] == "failed":
        raise RuntimeError(reply["error"])
    return reply


# %% [markdown]
# ## One search
# Read the verdict first: there are results even when nothing fits.

# %%
search = call("POST", "/searches", {"text": "13C NMR (101 MHz, CDCl3) δ 171.3, 60.4, 21.1, 14.2", "limit": 3})
reply = finished(f"/searches/{search['id']}")
print("Verdict:", reply["verdict"], search["url"])
for hit in reply["results"]:
    print(hit["rank"], hit["name"], hit["probability"])

# %% [markdown]
# ## The best hit's reference spectra

# %%
best = reply["results"][0]
compound = call("GET", "/compounds/record?" + urlencode({"library": best["library"], "id": best["id"]}))
for spectrum in compound["spectra"]:
    print(spectrum["kind"], spectrum.get("solvent"), spectrum["shifts"])

# %% [markdown]
# ## A batch, and its export

# %%
samples = {"flask 1": [21.5, 125.3, 128.3, 129.1, 137.9], "flask 2": [7.9, 29.5, 36.9, 209.6]}
queries = [{"id": name, "spectra": [{"kind": "13C", "shifts": shifts}]} for name, shifts in samples.items()]
batch = call("POST", "/batches", queries)
print(finished(f"/batches/{batch['id']}")["counts"])
for row in csv.DictReader(call("GET", f"/batches/{batch['id']}/export.csv").splitlines()):
    print(f"{row['Sample']}: {row['Verdict']}, {row['Name']} ({row['Libraries']})")

# %% [markdown]
# ## Leave nothing on the server

# %%
call("DELETE", f"/searches/{search['id']}", delete_token=search.get("delete_token", ""))
call("DELETE", f"/batches/{batch['id']}", delete_token=batch.get("delete_token", ""))
print("Deleted.")
