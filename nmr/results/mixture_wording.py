"""Components and impurities in words, the same on the results page and on the command line."""

from collections.abc import Iterator, Sequence
from typing import Any

from nmr.results.replies import Reply
from search_engine.answer import SURE

ADVICE = {
    "none": "No set of reference compounds explains these peaks better than chance.",
    "possible": "None of these components is certain. Check the evidence before you rely on one.",
    "match": "Each component has its own probability. One that the libraries lack may appear as a close analogue.",
}


def heading(reply: Reply) -> str:
    sure = sum(float(each["probability"]) >= SURE for each in reply["components"])
    possible = len(reply["components"]) - sure
    if sure:
        return f"{sure} component{'s' * (sure > 1)}" + f", and {possible} more possible" * bool(possible)
    return f"{possible} possible component{'s' * (possible > 1)}" if possible else "No component found"


def positions(peaks: Sequence[Any]) -> str:
    """A cross peak is written as 1H/13C."""
    return ", ".join("/".join(map(str, peak)) if isinstance(peak, list | tuple) else str(peak) for peak in peaks)


def shared_peaks(component: Reply) -> list[Any]:
    return [peak for peak in component["supporting"] if peak not in component["unique"]]


def has_amounts(reply: Reply) -> bool:
    """An amount is a share, so one alone says nothing."""
    return sum(each["rough_amount"] is not None for each in reply["components"]) > 1


def amount(share: float) -> str:
    return "under 1%" if share < 0.01 else f"about {share:.0%}"


def impurities(reply: Reply) -> list[str]:
    return [
        f"Probable impurity: {each['name']} ({each['nucleus']} {positions(each['shifts'])} ppm, "
        f"as tabulated in {each['solvent']})."
        for each in reply.get("impurities", ())
    ]


def component_lines(component: Reply, with_amount: bool) -> Iterator[str]:
    yield f"only its own: {positions(component['unique']) or 'none'}"
    if shared := shared_peaks(component):
        yield f"shared: {positions(shared)}"
    if with_amount and component["rough_amount"] is not None:
        yield f"rough amount: {amount(component['rough_amount'])}"
    if component["alternatives"]:
        yield "or: " + "; ".join(
            (each["name"] or each["smiles"] or each["id"]) + " (predicted)" * each["predicted"]
            for each in component["alternatives"]
        )
