"""The reply that the API, the command line and the results page all show."""

from collections.abc import Iterable
from typing import Any

from nmr.models.searches import Result, ResultRow, Search, Status
from nmr.statements import stored_results

Reply = dict[str, Any]

VERDICTS = {
    "match": "Match",
    "possible": "Possible match, not certain",
    "none": "No convincing match",
}


def verdict_of(reply: Reply) -> str:
    return (
        "None of these" if reply["verdict"] == "none" and "candidates" in reply["query"] else VERDICTS[reply["verdict"]]
    )


def stored_reply(search: Search) -> Reply:
    return build_reply(search, stored_results(search.id))


def build_reply(search: Search, results: Iterable[Result | ResultRow]) -> Reply:
    reply: Reply = {"id": str(search.id), "status": str(search.status)}
    if search.label is not None:
        reply["label"] = search.label
    if search.status == Status.FAILED:
        reply["error"] = search.error
    if search.cancelled:
        reply["cancelled"] = True
    if search.status == Status.DONE:
        rest = dict(search.answer)
        reply |= {"verdict": search.verdict, "query": rest.pop("query"), "reading": _summary(rest.pop("reading"))}
        reply |= {"results": [hit_of(result) for result in results], **rest, "libraries": search.libraries}
    return reply


def _summary(account: Reply) -> Reply:
    """The account of the reading, without the traces, which only the plots need."""
    spectra = [{name: origin[name] for name in origin if name != "outline"} for origin in account["spectra"]]
    return account | {"spectra": spectra}


def hit_of(result: Result | ResultRow) -> Reply:
    return {"rank": result.rank, "score": str(result.score), "probability": str(result.probability), **result.snapshot}
