"""A reply as the command line prints it."""

from collections.abc import Iterator

from nmr.exports import best_only
from nmr.exports.rows import hits_of
from nmr.models.searches import Status
from nmr.results import mixture_wording, wording
from nmr.results.replies import Reply, verdict_of
from search_engine.printable import printable


def as_text(reply: Reply, rows: int, all_pairs: bool) -> str:
    if reply["status"] == Status.FAILED:
        lines = [f"{reply['label']}: failed. {reply['error']}"]
    elif "components" in reply:
        lines = [f"{reply['label']}: {mixture_wording.heading(reply)}", *_remarks(reply)]
        lines += [*_as_components(reply, all_pairs), *licences(reply)]
    else:
        kinds = " and ".join(spectrum["kind"] for spectrum in reply["query"]["spectra"])
        lines = [f"{reply['label']} ({kinds}): {verdict_of(reply)}", *_remarks(reply)]
        if reply["results"]:
            heading = "Nearest compounds, not matches" if reply["verdict"] == "none" else "Compound"
            lines.append(f"Rank   Score  Probability  {heading}")
        for hit in reply["results"][:rows]:
            lines += [_as_row(hit), *_as_evidence(hit, reply, with_pairs=hit["rank"] == 1 or all_pairs)]
        lines += licences(reply)
    return "".join(printable(line) + "\n" for line in lines) + "\n"


def as_line(reply: Reply) -> str:
    hits = (f": {_named(hit)}, {wording.percentage(hit['probability'])}" for hit in hits_of(best_only(reply)))
    return " ".join(
        [f"{reply['label']}: {verdict_of(reply)}{''.join(hits)}.", *reply["notes"], *mixture_wording.impurities(reply)]
    )


def licences(reply: Reply) -> list[str]:
    return [f"{library['name']}: {library['licence']}" for library in reply.get("libraries", ()) if library["licence"]]


def _as_components(reply: Reply, with_pairs: bool) -> Iterator[str]:
    if reply["components"]:
        yield " No.   Score  Probability  Component"
    for each in reply["components"]:
        yield from (_as_row(each), *_as_evidence(each, reply, with_pairs))
        yield from (
            f"      {line}" for line in mixture_wording.component_lines(each, mixture_wording.has_amounts(reply))
        )
    yield f"Unexplained: {mixture_wording.positions(reply['unexplained']) or 'none'}"


def _remarks(reply: Reply) -> Iterator[str]:
    yield wording.advice(reply)
    yield from reply["notes"]
    yield from mixture_wording.impurities(reply)
    if narrowing := wording.narrowing(reply["query"]):
        yield f"Narrowed to: {narrowing}"
    for origin in reply["reading"]["spectra"]:
        if remarks := wording.treatment(origin):
            yield f"{wording.provenance(origin)}: {' '.join(remarks)}"
    yield from (f"Not used: {line}" for line in wording.not_used(reply["reading"]))
    for peaks in reply["set_aside"]:
        yield f"Set aside ({peaks['nucleus']}): {', '.join(map(str, peaks['shifts']))} ppm: {peaks['reason']}"


def _as_evidence(hit: Reply, reply: Reply, with_pairs: bool) -> Iterator[str]:
    for evidence in hit["evidence"]:
        yield f"      {wording.fit(evidence, reply['set_aside'])}"
        if with_pairs:
            pairs = wording.pairing(evidence)
            yield f"      yours/reference: {pairs}"


def _as_row(hit: Reply) -> str:
    return f"{hit['rank']:>4}  {hit['score']}  {wording.percentage(hit['probability']):>11}  {_named(hit)}"


def _named(hit: Reply) -> str:
    name = hit["name"] or hit["smiles"] or "unnamed"
    origin = f"{hit['library']} {hit['id']}" + f", {wording.basis(hit)}" * hit["predicted"]
    return f"{name} ({origin})"
