"""JSON Schemas of everything that the API takes and gives."""

from typing import Any

import msgspec

from nmr.openapi import bodies
from search_engine.answer import Answer
from search_engine.query import Query

Schema = dict[str, Any]
REFERENCE = "#/components/schemas/{name}"
BODIES = (Query, bodies.Reply, bodies.Batch, bodies.Delivery, bodies.Compounds, bodies.Compound, bodies.Error)

# The engine's structures explain their fields in comments, which no schema can see.
MEANINGS = {
    "Query": {
        "text": "A shift list, a peak table or text from a paper.",
        "nucleus": "Of a plain shift list in `text` or in a file.",
        "solvent": "For spectra that name none.",
        "id": "Your own label, which comes back as `label`.",
        "mode": "`mixture` names components; `partial` if the shifts are only some of the compound's.",
        "libraries": "Names of the libraries to search; all by default.",
        "limit": "The most hits to give.",
        "candidates": "Up to 20 SMILES, each perhaps with a name after it, to rank in place of the libraries.",
    },
    "Spectrum": {
        "hydrogens": "On each carbon: a number, the possible numbers, or null.",
        "counts": "Equivalent atoms; for 1H, the integral.",
        "atoms": "The atoms of each peak, counted from 0 in the record's SMILES.",
        "protonated_only": "A DEPT list, in which no quaternary carbon is expected.",
        "window": "The ppm range that was recorded.",
    },
    "Filters": {
        "substructure": "SMILES or SMARTS.",
        "solvent": "Of the reference spectrum.",
        "taxon": "An organism that makes the compound, or any rank above it.",
    },
    "Hit": {"score": "From 0 to 1, with four places.", "probability": "At most 0.99, with four places."},
    "Evidence": {
        "pairs": "Query shift and reference shift.",
        "offset": "The ppm to add to the reference to meet the query.",
        "mean_deviation": "Of the pairs, in ppm, after the offset.",
    },
}


def ref(name: str) -> Schema:
    return {"$ref": REFERENCE.format(name=name)}


def schemas() -> dict[str, Schema]:
    _, found = msgspec.json.schema_components([*BODIES, Answer], ref_template=REFERENCE)
    # A reply holds whatever the engine's answer does, with its hits and spectra under other names.
    for name, schema in found.pop("Answer")["properties"].items():
        if name not in ("hits", "spectra"):
            found["Reply"]["properties"].setdefault(name, schema)
    found["Reply"]["properties"]["results"]["items"] = {"anyOf": [ref("Hit"), ref("Component")]}
    best = found["Sample"]["properties"]["best"]
    best["anyOf"] = [ref("Hit"), ref("Component")]
    best["description"] = "Only for a match or a possible one."
    del found["Outline"], found["Origin"]["properties"]["outline"]  # only the plots get the traces
    for name, meanings in MEANINGS.items():
        for field, meaning in meanings.items():
            found[name]["properties"][field]["description"] = meaning
    for name in ("Reply", "Sample", "Batch", "FoundCompound"):
        for schema in found[name]["properties"].values():
            schema.pop("default", None)  # a field that is absent does not apply; it has no value to assume
    return found
