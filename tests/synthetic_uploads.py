"""Synthetic uploads: sums of ideal lines and noise, not measurements."""

import io
import zipfile

import numpy as np

ETHYL_ACETATE_IN_CDCL3 = {14.2: 1.0, 21.0: 0.8, 60.5: 1.0, 171.4: 0.4, 76.84: 1.0, 77.16: 1.0, 77.48: 1.0}
MHZ, SWEEP_HZ, CENTRE_PPM = 100.6, 24_000.0, 100.0


def zipped(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for path, content in files.items():
            archive.writestr(path, content)
    return buffer.getvalue()


def bruker_folder(folder="10", lines=ETHYL_ACETATE_IN_CDCL3, points=16_384, nucleus="13C"):
    """The files of a Bruker experiment with a FID of `points` complex points."""
    time = np.arange(points) / SWEEP_HZ
    signal = sum(height * np.exp(2j * np.pi * (shift - CENTRE_PPM) * MHZ * time) for shift, height in lines.items())
    signal = signal * np.exp(-8 * time + 0.7j) + np.random.default_rng(0).normal(0, 0.1, 2 * points).view(complex)
    parameters = {
        "NUC1": f"<{nucleus}>", "PULPROG": "<zgpg30>", "SOLVENT": "<CDCl3>", "TD": 2 * points, "SW_h": SWEEP_HZ,
        "SW": SWEEP_HZ / MHZ, "BF1": MHZ, "O1": CENTRE_PPM * MHZ, "SFO1": MHZ * (1 + CENTRE_PPM / 1e6),
        "BYTORDA": 0, "DTYPA": 0, "AQ_mod": 3, "DIGMOD": 0, "DECIM": 1, "DSPFVS": 20, "GRPDLY": 0, "PARMODE": 0,
    }  # fmt: skip
    acqus = "##TITLE= synthetic\n" + "".join(f"##${name}= {value}\n" for name, value in parameters.items()) + "##END=\n"
    return {f"{folder}/acqus": acqus.encode(), f"{folder}/fid": (signal.view(float) * 1e6).astype("<i4").tobytes()}
