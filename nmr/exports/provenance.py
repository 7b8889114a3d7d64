"""What produced a result. Every export carries these lines."""

from nmr.results import wording
from nmr.results.replies import Reply

FIELDS = ("Program", "Searched", "Parameters", "Libraries", "Licence notices")


def provenance(reply: Reply) -> dict[str, str]:
    """The text of each of FIELDS, for the reply of a finished search. They are empty for any other."""
    if reply["status"] != "done":
        return dict.fromkeys(FIELDS, "")
    libraries = reply["libraries"]
    texts = (
        "{name} {version}, scoring model {model}".format_map(reply["program"]),
        reply["searched"],
        _parameters(reply["query"]),
        "; ".join(map(_library, libraries)),
        " | ".join(f"{each['name']}: {each['licence'] or 'no licence is stated.'}" for each in libraries),
    )
    return dict(zip(FIELDS, texts, strict=True))


def _parameters(query: Reply) -> str:
    spectra = (f"{each['kind']} in {each.get('solvent') or 'an unstated solvent'}" for each in query["spectra"])
    narrowing = wording.narrowing(query | {"mode": None}) or "no filters"
    return "; ".join([*spectra, f"{query['mode']} mode", narrowing, f"at most {query['limit']} hits"])


def _library(credit: Reply) -> str:
    return f"{credit['name']}, version {credit['version']}" + (f" ({credit['source']})" if credit["source"] else "")
