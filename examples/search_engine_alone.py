# %% [markdown]
# # `search_engine` on its own
# No database and no server. Run this file, or open it as a notebook in VS Code, Spyder or Jupytext.

# %%
from pathlib import Path

from search_engine.errors import InputError
from search_engine.library import Library

# Any file that `nmrsite loadreference` reads will do. This one is the checkout's library of solvents.
FOLDER = Path(__file__).parent if "__file__" in globals() else Path.cwd()
library = Library.from_file(FOLDER.parent / "data/starter.jsonl.gz")
print(len(library), "compounds")

# %% [markdown]
# ## Search
# Give shifts as you would type them on the site, or `files=["sample.jdx"]`. Read the verdict first: there are hits
# even when nothing fits.

# %%
answer = library.search("13C NMR (101 MHz, CDCl3) δ 171.3, 60.4, 21.1, 14.2", limit=3)
print("Verdict:", answer.verdict, *answer.notes)
for hit in answer.hits:
    print(hit.rank, hit.name, hit.probability)

# %% [markdown]
# ## Check the evidence

# %%
evidence = answer.hits[0].evidence[0]
for measured, reference in evidence.pairs:
    print(f"{measured:7.2f} {reference:7.2f} {measured - reference:+.2f}")
print("Unmatched:", evidence.unpaired_query, evidence.unpaired_reference)

# %% [markdown]
# ## Give a peak list, and narrow the search

# %%
peaks = {"kind": "13C", "shifts": [21.4, 125.3, 128.2, 129.0, 137.8], "hydrogens": [3, 1, 1, 1, 0]}
answer = library.search(spectra=[peaks], filters={"without_elements": ["N", "O"]})
print("Narrowed:", answer.verdict, answer.hits[0].name)

# %% [markdown]
# ## Bad input raises `InputError`

# %%
try:
    library.search(spectra=[{"kind": "13C", "shifts": [17140.0]}])
except InputError as error:
    print(error)
