"""Parts of a reply in words, the same on the results page and on the command line."""

from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Decimal

from nmr.results import mixture_wording
from nmr.results.evidence import peak_rows
from nmr.results.replies import Reply

MOST_NAMED = 10
FILTERS = {
    "formula": "formula {}",
    "min_mass": "at least {:g} g/mol",
    "max_mass": "at most {:g} g/mol",
    "elements": "with {}",
    "without_elements": "without {}",
    "substructure": "substructure {}",
    "solvent": "references in {}",
    "taxon": "found in {}",
    "measured_only": "measured spectra only",
}
ON_CANDIDATES = {
    "match": "Your shifts fit this candidate's predicted spectrum, and clearly better than any other candidate's. "
    "A close isomer that you did not list could fit as well.",
    "possible": "This candidate fits best, but predicted shifts do not settle it. Look at the atoms that disagree.",
    "none": "No candidate's predicted spectrum fits your shifts convincingly. The evidence shows which atoms disagree.",
}


def percentage(probability: str) -> str:
    percent = Decimal(probability) * 100
    return "<1%" if percent < 1 else f"{percent.quantize(Decimal(1), ROUND_HALF_UP)}%"


def compound_name(hit: Reply) -> str:
    return str(hit["name"] or hit["formula"] or hit["id"])


def carbon_type(hydrogens: Iterable[int]) -> str:
    return " or ".join(("C", "CH", "CH₂", "CH₃", "CH₄")[count] for count in hydrogens)


def basis(hit: Reply) -> str:
    """Whether a hit's references are measured or predicted. Its nuclei may differ in that."""
    kinds = {each["nucleus"]: "predicted" if each["predicted"] else "measured" for each in hit["evidence"]}
    if len(set(kinds.values())) > 1:
        return ", ".join(f"{kind} {nucleus}" for nucleus, kind in kinds.items())
    return "predicted" if hit["predicted"] else "measured"


def reference(evidence: Reply) -> str:
    """How a reference spectrum was obtained, and where it is kept."""
    unknown = "" if evidence["predicted"] else ", solvent unknown"
    solvent = f" in {evidence['solvent']}" if evidence["solvent"] else unknown
    return f"{'Predicted' if evidence['predicted'] else 'Measured'}{solvent} · {evidence['library']} · {evidence['id']}"


def ppm(shifts: float | tuple[float, ...] | None) -> str:
    """Two decimals, or three if the shift has them; a dash for none."""
    listed = (shifts,) if isinstance(shifts, int | float) else shifts or ()
    return ", ".join(f"{shift:z.3f}".removesuffix("0").replace("-", "−") for shift in listed) or "–"


def subscripted(formula: str) -> str:
    """Numbers of atoms go down and a charge goes up."""
    atoms, sign, size = formula.partition("+" if "+" in formula else "-")
    charge = (size + sign).translate(str.maketrans("0123456789+-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻"))
    return atoms.translate(str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")) + charge


def advice(reply: Reply) -> str:
    """What the verdict means for the chemist."""
    query = reply["query"]
    if "components" in reply:
        return mixture_wording.ADVICE[reply["verdict"]]
    if "candidates" in query:
        return ON_CANDIDATES[reply["verdict"]]
    if reply["verdict"] == "none":
        narrowed = query.get("filters") or query.get("libraries")
        return "Your compound may not be in the libraries" + (", or the filters may exclude it." if narrowed else ".")
    if reply["verdict"] == "match":
        return "Your shifts fit this reference closely, and clearly better than any other compound that was searched."
    if query.get("mode") == "partial":
        return "This reference has peaks like yours, but part of a spectrum cannot identify a compound."
    return "This reference fits best, but the shifts do not settle it. Compare the candidates before you rely on one."


def narrowing(query: Reply) -> str:
    """The mode, filters and choice of libraries in force; empty if there are none."""
    parts = ["partial peak list"] if query.get("mode") == "partial" else []
    for name, value in query.get("filters", {}).items():
        parts.append(FILTERS[name].format(", ".join(value) if isinstance(value, list) else value))
    if query.get("libraries"):
        parts.append(f"only in {', '.join(query['libraries'])}")
    return "; ".join(parts)


def fit(evidence: Reply, set_aside: Iterable[Reply]) -> str:
    """Solvent lines that were set aside do not count as unmatched."""
    nucleus, paired = evidence["nucleus"], len(evidence["pairs"])
    excused = {shift for each in set_aside if each["nucleus"] == nucleus for shift in each["shifts"]}
    unmatched = sum(shift not in excused for shift in evidence["unpaired_query"])
    text = f"{nucleus}: {paired} of {paired + unmatched} peaks matched"
    if lost := len(evidence["unpaired_reference"]):
        text += f", {lost} more in the reference"
    if paired:
        places = 2 if nucleus == "13C" else 3
        deviation, offset = evidence["mean_deviation"], evidence["offset"]
        text += f"; mean deviation {deviation:.{places}f} ppm after an offset of {offset:+z.{places}f} ppm"
    return text


def pairing(evidence: Reply) -> str:
    """Each query shift and its reference shift, ascending."""
    pairs = ((row.query, row.reference) for row in reversed(peak_rows(evidence, [])))
    return ", ".join("/".join("none" if shift is None else str(shift) for shift in pair) for pair in pairs)


def provenance(origin: Reply) -> str:
    return f"{origin['experiment']} from {origin['source'] or 'your text'} ({origin['format']})"


def treatment(origin: Reply) -> list[str]:
    """What was done to a spectrum between the file and the search."""
    remarks = list(origin.get("notes", ()))
    for peaks in origin.get("removed", ()):
        shifts = [f"{shift:z.2f}" for shift in peaks["shifts"]]
        where = ", ".join(shifts) if len(shifts) <= MOST_NAMED else f"{len(shifts)} places, {shifts[0]} to {shifts[-1]}"
        remarks.append(f"Removed at {where} ppm: {peaks['reason'].rstrip('.')}.")
    return remarks


def not_used(reading: Reply) -> list[str]:
    """One line for each cause, naming the experiments and files that it kept out."""
    by_cause: dict[str, list[str]] = {}
    for each in reading["skipped"]:
        name = " in ".join(filter(None, (each["what"], each["source"])))
        by_cause.setdefault(each["why"], []).append(name)
    return [f"{_some(names)}. {why}" for why, names in by_cause.items()]


def _some(names: list[str]) -> str:
    rest = len(names) - MOST_NAMED
    return ", ".join(names[:MOST_NAMED]) + (f" and {rest} more" if rest > 0 else "")
