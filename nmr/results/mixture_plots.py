"""A mixture's spectrum by component, in the form that static/nmr/plot.js draws."""

from collections import defaultdict

from nmr.results.evidence_plots import LANE
from nmr.results.plots import column
from nmr.results.replies import Reply

COLOURS = 8  # in mixture.css. They repeat, so a lane or a number also tells components apart.
SAMPLE_HEIGHT = 2.5  # lanes


def tone(rank: int) -> str:
    return f"part-{(rank - 1) % COLOURS + 1}"


def mixture_plot(reply: Reply) -> Reply:
    is_plane = all(spectrum["kind"] != "13C" for spectrum in reply["query"]["spectra"])
    return _plane(reply) if is_plane else _lanes(reply)


def _owned(component: Reply) -> Reply:
    return {"tone": tone(component["rank"]), "key": f"component-{component['rank']}"}


def _plane(reply: Reply) -> Reply:
    owners = defaultdict(list)
    for component in reply["components"]:
        for peak in component["supporting"]:
            owners[tuple(peak)].append(component)
    named = [
        {"x": proton, "y": carbon, "label": ",".join(str(each["rank"]) for each in some), **_owned(some[0])}
        | {"key": " ".join(_owned(each)["key"] for each in some)}
        for (proton, carbon), some in owners.items()
    ]
    left = [{"x": proton, "y": carbon, "tone": "left"} for proton, carbon in reply["unexplained"]]
    return {
        "title": "The HSQC spectrum by component",
        "key": "Each dot has its component’s number. Grey rings are unexplained.",
        "xLabel": "¹H (ppm)",
        "yLabel": "¹³C (ppm)",
        "height": 520,
        "layers": [{"type": "points", "peaks": left + named}, {"type": "tags", "peaks": named}],
    }


def _lanes(reply: Reply) -> Reply:
    """The sample with its heights on top, then a lane for each component, and one for what is left."""
    rows = [(str(each["rank"]), each["supporting"], _owned(each)) for each in reply["components"]]
    rows += [("Leftover", reply["unexplained"], {"tone": "left"})] if reply["unexplained"] else []
    top, heights = len(rows), _heights(reply)
    styles = {shift: style for _, shifts, style in reversed(rows) for shift in shifts}
    sample = [
        {"x": shift, "base": top, "y": top + SAMPLE_HEIGHT * heights.get(shift, 0.02), **styles[shift]}
        for shift in sorted(styles, key=lambda shift: -heights.get(shift, 0))  # the tallest get the labels
    ]
    lanes, layers = [{"y": top, "name": "Sample"}], [sample]
    for base, (name, shifts, style) in zip(reversed(range(top)), rows, strict=True):
        lanes.append({"y": base, "name": name})
        layers.append([{"x": shift, "base": base, "y": base + LANE, **style} for shift in shifts])
    return {
        "title": "The ¹³C spectrum by component",
        "key": "Each component has a numbered lane. Dashed lines are unexplained.",
        "xLabel": "¹³C (ppm)",
        "height": 180 + 42 * top,
        "lanes": lanes,
        "layers": [{"type": "sticks", "peaks": peaks} for peaks in layers],
    }


def _heights(reply: Reply) -> dict[float, float]:
    """Of the fullest 13C list, as shares of its tallest line."""
    lists = [spectrum for spectrum in reply["query"]["spectra"] if spectrum["kind"] == "13C"]
    fullest = max(lists, key=lambda spectrum: (not spectrum.get("protonated_only"), len(spectrum["shifts"])))
    heights = dict(zip(fullest["shifts"], (abs(each or 0) for each in column(fullest, "intensities")), strict=True))
    aside = {shift for each in reply["set_aside"] for shift in each["shifts"]}
    tallest = max((height for shift, height in heights.items() if shift not in aside), default=0)
    return {shift: min(max(height / tallest, 0.02), 1) if tallest else 0.5 for shift, height in heights.items()}
