"""Replies as the rows that CSV, xlsx, SDF and the report share."""

from collections.abc import Iterator
from decimal import Decimal

from nmr.exports.provenance import FIELDS, provenance
from nmr.results.evidence import Protons, peak_rows
from nmr.results.mixture_wording import impurities
from nmr.results.replies import Reply
from nmr.results.wording import basis

Cell = str | int | float | Decimal | None
Row = dict[str, Cell]

NUCLEI = ("13C", "1H")
FIT = ("peaks matched", "sample peaks unmatched", "reference peaks unmatched", "mean deviation (ppm)", "offset (ppm)")
HIT_COLUMNS = (
    *("Sample", "Verdict", "Rank", "Standing", "Name", "Probability", "Score", "Formula", "Mass (g/mol)"),
    *("SMILES", "InChIKey", "Library", "Record", "Reference spectrum"),
    *(f"{nucleus} {name}" for nucleus in NUCLEI for name in (*FIT, "reference solvent")),
    *("Rough amount", "Notes", *FIELDS),
)
PEAK_COLUMNS = (
    *("Sample", "Rank", "Name", "Nucleus", "Library", "Record"),
    *("δ sample (ppm)", "δ reference (ppm)", "Δδ (ppm)", "Δδ after offset (ppm)"),
    *("Attached δH sample (ppm)", "Attached δH reference (ppm)", "Reference spectrum"),
)


def hits_of(reply: Reply) -> list[Reply]:
    """What an export lists: the components of a mixture, or else the ranked compounds."""
    return list(reply["components"] if "components" in reply else reply.get("results", ()))


def standing(reply: Reply, hit: Reply) -> str:
    """A row is often copied alone, so each says what may be claimed of it."""
    if reply["verdict"] == "none":
        return "not a match"
    if "components" in reply:
        return "component"
    if hit["rank"] > 1:
        return "other candidate"
    return "match" if reply["verdict"] == "match" else "possible match"


def hit_rows(reply: Reply) -> Iterator[Row]:
    """A row for each hit. A search without hits still gets one, so that no sample goes missing."""
    shared: Row = {
        **dict.fromkeys(HIT_COLUMNS),
        "Sample": reply.get("label"),
        "Verdict": "cancelled" if reply.get("cancelled") else reply.get("verdict", reply["status"]),
        "Notes": reply.get("error") or " ".join([*reply.get("notes", ()), *impurities(reply)]),
        **provenance(reply),
    }
    yield from [shared | _hit_cells(reply, hit) for hit in hits_of(reply)] or [shared]


def _hit_cells(reply: Reply, hit: Reply) -> Row:
    cells: Row = {
        "Rank": hit["rank"],
        "Standing": standing(reply, hit),
        "Name": hit["name"],
        "Probability": Decimal(hit["probability"]),
        "Score": Decimal(hit["score"]),
        "Formula": hit["formula"],
        "Mass (g/mol)": hit["mass"],
        "SMILES": hit["smiles"],
        "InChIKey": hit["inchikey"],
        "Library": hit["library"],
        "Record": hit["id"],
        "Rough amount": hit.get("rough_amount"),
        "Reference spectrum": basis(hit),
    }
    for each in hit["evidence"]:
        counts = (len(each[name]) for name in ("pairs", "unpaired_query", "unpaired_reference"))
        figures = (*counts, each["mean_deviation"] if each["pairs"] else None, each["offset"])
        cells |= {f"{each['nucleus']} {name}": figure for name, figure in zip(FIT, figures, strict=True)}
        cells[f"{each['nucleus']} reference solvent"] = each["solvent"]
    return cells


def comparison_rows(reply: Reply) -> Iterator[tuple[Cell, ...]]:
    """The δ comparison of every hit, with the unmatched peaks of both sides."""
    for hit in hits_of(reply):
        for each in hit["evidence"]:
            about = (reply.get("label"), hit["rank"], hit["name"], each["nucleus"], each["library"], each["id"])
            kind = "predicted" if each["predicted"] else "measured"
            for row in peak_rows(each, []):
                protons = map(_proton_cell, (row.query_protons, row.reference_protons))
                yield (*about, row.query, row.reference, row.difference, row.deviation, *protons, kind)


def _proton_cell(protons: Protons) -> Cell:
    return protons[0] if len(protons) == 1 else "; ".join(map(str, protons)) or None
