"""Synthetic experiments, written as each maker's spectrometer writes them. None of this is measured."""

import struct

import numpy as np

MHZ, PROTON_MHZ, CENTRE = 100.0, 400.0, 100.0
SWEEP, POINTS = 24_000.0, 4096
SHIFTS = [14.2, 60.4, 128.5, 171.0]
PAIRS = {(1.2, 14.2): 1.0, (4.1, 60.4): -0.7, (7.3, 128.5): 0.5}  # an edited HSQC


def decay(lines, sweep=SWEEP, points=POINTS, mhz=MHZ, centre=CENTRE, delay=0.0, width=4.0, noise=0.01, seed=0):
    """`lines` maps shifts to complex amplitudes. A negative delay loses the start of the FID."""
    time = (np.arange(points) - delay) / sweep
    signal = sum(size * np.exp((2j * (ppm - centre) * mhz - width) * np.pi * time) for ppm, size in lines.items())
    real, imaginary = np.random.default_rng(seed).normal(0, noise, (2, points))
    return (signal + real + 1j * imaginary) * (time >= 0)


def carbon_fid(delay=0.0):
    return 1e5 * decay(dict.fromkeys(SHIFTS, np.exp(1j)), delay=delay)


def lorentzians(ppm, phase=0.0):
    return 1e6 * sum(np.exp(1j * phase) / (1 + 1j * (ppm - shift) / 0.1) for shift in SHIFTS).real


def hsqc_fids():
    """Cosine- and sine-modulated: 64 increments over 160 ppm about 80 ppm, 256 points over 10 ppm about 5 ppm."""
    time = np.arange(64)[:, None] / 16_000

    def modulated(wave, seed):
        return 1e5 * sum(
            wave(2 * np.pi * (carbon - 80) * MHZ * time)
            * decay({proton: size * np.exp(0.7j)}, 4000, 256, PROTON_MHZ, 5, noise=0)
            for (proton, carbon), size in PAIRS.items()
        ) + np.random.default_rng(seed).normal(0, 2e3, (64, 256))

    return modulated(np.cos, 1), modulated(np.sin, 2)


def interleaved(first, second):
    return np.stack([first, second], axis=1).reshape(-1, first.shape[1])


def as_pairs(signal, dtype):
    return np.ascontiguousarray(signal).view(float).astype(dtype).tobytes()


def tiled(matrix, rows, columns):
    corners = [(r, c) for r in range(0, matrix.shape[0], rows) for c in range(0, matrix.shape[1], columns)]
    return np.concatenate([matrix[r : r + rows, c : c + columns].ravel() for r, c in corners])


def jcamp(**values):
    return "".join(f"##${key}= {value}\r\n" for key, value in values.items()).encode()


def bruker(dtype="<i4", delay=68, phase=0.0, **changes):
    acqus = {"NUC1": "<13C>", "PULPROG": "<zgpg30>", "SOLVENT": "<CDCl3>", "BF1": MHZ, "SFO1": 100.01, "SW_h": SWEEP}
    acqus |= {"TD": 2 * POINTS, "GRPDLY": delay, "BYTORDA": int(dtype[0] == ">"), "DTYPA": 2 * (dtype[1] == "f")}
    return {
        "acqus": jcamp(**acqus | changes),
        "fid": as_pairs(carbon_fid(delay), dtype),
        "pdata/1/procs": jcamp(AXNUC="<13C>", SI=8192, SF=MHZ, SW_p=SWEEP, OFFSET=220),
        "pdata/1/1r": lorentzians(220 - np.arange(8192) * 240 / 8192, phase).astype("<i4").tobytes(),
    }


def bruker_hsqc(mode=6, mirrored=False, **changes):
    cosine, sine = hsqc_fids()
    sine = -sine if mirrored else sine
    alternate = (-1) ** np.arange(64)[:, None] if mode == 5 else 1
    rows = (cosine - 1j * sine, cosine + 1j * sine) if mode == 6 else (cosine * alternate, sine * alternate)
    acqus = {"NUC1": "<1H>", "PULPROG": "<hsqcedetgp>", "BF1": 400, "SFO1": 400.002, "SW_h": 4000, "TD": 500}
    return {
        "acqus": jcamp(**acqus | changes),
        "acqu2s": jcamp(NUC1="<13C>", BF1=MHZ, SFO1=100.008, SW_h=16_000, TD=128, FnMODE=mode),
        "ser": as_pairs(interleaved(*rows), "<i4"),
    }


def hsqc_matrix():
    """From 160 and 10 ppm downwards, in steps of 1.25 and 0.04."""
    carbons, protons = np.meshgrid(160 - 1.25 * np.arange(128), 10 - 0.04 * np.arange(256), indexing="ij")
    return 1e6 * sum(
        s * np.exp(-(((protons - h) / 0.05) ** 2) - ((carbons - c) / 2) ** 2) for (h, c), s in PAIRS.items()
    )


def bruker_2rr():
    return bruker_hsqc(FnTYPE=2) | {
        "pdata/1/procs": jcamp(SI=256, XDIM=64, SF=400, SW_p=4096, OFFSET=10),
        "pdata/1/proc2s": jcamp(SI=128, XDIM=16, SF=MHZ, SW_p=16_000, OFFSET=160),
        "pdata/1/2rr": tiled(hsqc_matrix(), 16, 64).astype("<i4").tobytes(),
    }


def varian(rows=None, **changes):
    rows = [carbon_fid()] if rows is None else rows
    values = {"tn": '"C13"', "seqfil": '"s2pul"', "dm": '"yyy"', "sw": SWEEP, "sfrq": 100.01, "rfl": 9700, "rfp": 7700}
    procpar = "".join(
        f"{key} 1 1 1e+09 -1e+09 0 2 1 0 1 64\n1 {value} \n0 \n" for key, value in (values | changes).items()
    )
    points = 2 * len(rows[0])
    header = struct.pack(">6ihhi", len(rows), 1, points, 4, 4 * points, 4 * points + 28, 0, 0xC9, 1)
    return {"procpar": procpar.encode(), "fid": header + b"".join(bytes(28) + as_pairs(r.conj(), ">f4") for r in rows)}


def varian_hsqc(**changes):
    cosine, sine = hsqc_fids()
    values = {"tn": '"H1"', "dn": '"C13"', "seqfil": '"gHSQCAD"', "sw": 4000, "sfrq": 400.002, "rfl": 400, "rfp": 400}
    values |= {"ni": 64, "sw1": 16_000, "dfrq": 100.008, "rfl1": 100, "rfp1": 100, "array": '"phase"', "phase": "1 2"}
    values |= {"f1coef": '"1 0 1 0 0 -1 0 1"'}
    return varian(interleaved(cosine + 1j * sine, cosine - 1j * sine), **values | changes)


def _prospa(rows, kind, axis=b""):
    return b"SORPATAD1.1V" + struct.pack("<5i", kind, *rows.shape[::-1], 1, 1) + axis + as_pairs(rows.conj(), "<f4")


def spinsolve():
    acqu = b'rxChannel = "13C"\r\nProtocol = "1D CARBON"\r\nb1Freq = 100\r\nbandwidth = 24\r\nlowestFrequency = -2000'
    return {"acqu.par": acqu, "data.1d": _prospa(carbon_fid()[None], 504, bytes(4 * POINTS))}


def spinsolve_hsqc():
    cosine, sine = hsqc_fids()
    acqu = 'rxChannel = "1H";rxChannel2 = "13C";experiment = "HSQCtgME";nrSteps = 64;b1Freq = 400;bandwidth = 4;'
    acqu += "lowestFrequency = 0;b1Freq2 = 100;bandwidth2 = 16;lowestFrequency2 = 0"
    return {"acqu.par": acqu.replace(";", "\n").encode(), "data.2d": _prospa(interleaved(cosine, -sine), 501)}


def _jdf(axes, values, **parameters):
    """Each axis is (kind, unit, stored points, first used, last used, start, stop, MHz)."""
    header, table = bytearray(b"JEOL.NMR\1".ljust(1360, b"\0")), bytes(16)
    header[12] = header[14] = len(axes)
    for n, (kind, unit, *numbers) in enumerate(axes):
        header[24 + n], header[33 + 2 * n] = kind, unit
        for at, form, number in zip((176, 208, 240, 272, 336, 1064), "IIIddd", numbers, strict=True):
            struct.pack_into(">" + form, header, at + n * struct.calcsize(form), number)
    for name, value in parameters.items():
        packed, kind = (value.encode().ljust(16), 0) if isinstance(value, str) else (struct.pack("<d", value), 2)
        table += struct.pack("<16x16si28s", packed, kind, name.upper().encode().ljust(28))
    struct.pack_into(">2I", header, 1212, 1360, len(table))
    struct.pack_into(">I", header, 1284, 1360 + len(table))
    return bytes(header) + table + values.astype("<f8").tobytes()


def jeol_fid(**changes):
    signal = carbon_fid(19.65625)
    values = {"x_domain": "Carbon13", "x_sweep": SWEEP, "x_offset": CENTRE, "experiment": "carbon.jxp"}
    values |= {"digital_filter": "TRUE", "orders": "2 54 73", "factors": "8  2"}
    axis = (3, 28, POINTS, 0, POINTS - 1, 0, (POINTS - 1) / SWEEP, MHZ)
    return _jdf([axis], np.concatenate([signal.real, -signal.imag]), **values | changes)


def jeol_spectrum():
    values = np.pad(lorentzians(np.linspace(200, 0, 8000)), (3, 5))
    return _jdf([(1, 26, 8008, 3, 8002, 200, 0, MHZ)], values, x_domain="13C", x_sweep=25_000)


def jeol_raw_hsqc(echoes=False, **changes):
    cosine, sine = hsqc_fids()
    first, second = (cosine + 1j * sine, cosine - 1j * sine) if echoes else (cosine, -sine)
    sections = [tiled(part, 32, 32) for part in (first.real, -first.imag, second.real, -second.imag)]
    values = {"x_domain": "Proton", "y_domain": "Carbon13", "experiment": "hsqc.jxp", "sampling": "Linear"}
    values |= {"x_sweep": 4000, "x_offset": 5, "y_sweep": 16_000, "y_offset": 80}
    axes = [(3, 28, 256, 0, 255, 0, 0.06, PROTON_MHZ), (3, 28, 64, 0, 63, 0, 0.004, MHZ)]
    return _jdf(axes, np.concatenate(sections), **values | changes)


def jeol_hsqc():
    axes = [(1, 26, 256, 0, 255, 10, -0.2, PROTON_MHZ), (1, 26, 128, 0, 127, 160, 1.25, MHZ)]
    return _jdf(axes, tiled(hsqc_matrix(), 32, 32), x_domain="Proton", y_domain="Carbon13", experiment="hsqc.jxp")
