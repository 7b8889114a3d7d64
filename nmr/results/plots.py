"""What the plots of a results page show, in the form that static/nmr/plot.js draws."""

from typing import Any

from nmr.results.replies import Reply

Layer = dict[str, Any]


def spectrum_plot(spectrum: Reply, origin: Reply) -> Reply:
    """One spectrum of the query: its trace if it has one, its peaks, and the peaks that were removed."""
    title = f"{origin['experiment']} spectrum with {len(spectrum['shifts'])} peaks"
    if spectrum["kind"] == "HSQC":
        peaks = [
            {"x": proton, "y": carbon, "tone": "methylene" if hydrogens == 2 else "peak"}
            for (proton, carbon), hydrogens in zip(spectrum["shifts"], column(spectrum, "hydrogens"), strict=True)
        ]
        axes = {"xLabel": "¹H (ppm)", "yLabel": "¹³C (ppm)"}
        key = "CH₂ is red." if 2 in column(spectrum, "hydrogens") else ""
        return {"title": title, "key": key, **axes, "layers": [_layer("points", peaks)]}
    label = "¹H (ppm)" if spectrum["kind"] == "1H" else "¹³C (ppm)"
    key = "Blue: picked. Amber: removed." if "outline" in origin else ""
    height = 230 if "outline" in origin else 140
    return {"title": title, "key": key, "xLabel": label, "height": height, "layers": _layers(spectrum, origin)}


def _layers(spectrum: Reply, origin: Reply) -> list[Layer]:
    if not (outline := origin.get("outline")):
        sticks = zip(spectrum["shifts"], _heights(spectrum), strict=True)
        return [_layer("sticks", [{"x": shift, "y": height, "tone": "peak"} for shift, height in sticks])]
    removed = [{"x": shift, "tone": "removed"} for peaks in origin.get("removed", ()) for shift in peaks["shifts"]]
    picked = [{"x": shift, "tone": "peak"} for shift in spectrum["shifts"]]
    trace = {"type": "trace", "from": outline["first_ppm"], "to": outline["last_ppm"], "heights": outline["heights"]}
    return [trace, _layer("marks", picked + removed)]


def _layer(kind: str, peaks: list[Reply]) -> Layer:
    return {"type": kind, "peaks": peaks}


def _heights(spectrum: Reply) -> list[float]:
    if all(intensities := column(spectrum, "intensities")):
        return intensities
    return [count or 1 for count in column(spectrum, "counts")]


def column(spectrum: Reply, name: str) -> list[Any]:
    return spectrum.get(name) or [None] * len(spectrum["shifts"])
