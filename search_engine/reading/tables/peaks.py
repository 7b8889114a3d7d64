"""From the peaks of a table to spectra: one list, two lists side by side, or an HSQC."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from msgspec import structs

from search_engine.errors import InputError
from search_engine.reading.tables import cells
from search_engine.reading.tables.cells import Row
from search_engine.reading.tables.columns import (
    Columns,
    Peak,
    carbon_peaks,
    compound_rows,
    frequency_in,
    proton_peaks,
    shifts_at,
)
from search_engine.reading.tables.headers import SHIFT_ROLES
from search_engine.reading.tables.layout import SURELY_ONE_BOND, column_roles, is_sorted, one_bond_share
from search_engine.reading.tables.paper import several_compounds
from search_engine.reading.tables.sections import Table
from search_engine.reading.tables.shift_list import HIGHEST_PROTON, Nucleus, infer_nucleus
from search_engine.recording import Experiment, Unused
from search_engine.spectrum import Spectrum, check_shift

CARBON_EXPERIMENTS = ("13C", "DEPT-45", "DEPT-90", "DEPT-135", "APT", "DEPTQ")
NOT_CARBON_PROTON = "Only 1H, 13C and their one-bond correlations are searched."


def read_peak_table(table: Table, nucleus: Nucleus | None) -> list[Spectrum | Unused]:
    columns = compound_rows(Columns(table, column_roles(table)))
    if ("other nucleus" in columns.roles and not {"13C", "1H"} <= set(columns.roles)) or _is_amide_list(table):
        return [Unused("A table of another nucleus", NOT_CARBON_PROTON)]
    indices = columns.all_of("13C", "1H") if {"13C", "1H"} <= set(columns.roles) else columns.all_of(*SHIFT_ROLES)
    indices = indices or columns.all_of("range")[:1]
    if not indices:
        raise InputError("The table's column of shifts is empty.")
    if len(indices) == 1:
        return [_one_nucleus(columns, indices[0], nucleus), *_missing(table, indices[0])]
    carbons = [i for i in indices if columns.roles[i] == "13C"]
    carbons = carbons or [i for i in indices if columns.roles[i] == "shift" and columns.highest(i) > HIGHEST_PROTON]
    if not carbons and len(indices) == 2:
        if table.experiment == "HSQC" or "1H" in (columns.roles[i] for i in indices):
            carbons = [i for i in [max(indices, key=columns.highest)] if columns.roles[i] == "shift"]
        elif all(re.search(r"[fw][12]", cell.lower()) for cell in table.header if "ppm" in cell.lower()):
            return [Unused("A 1H-1H table", NOT_CARBON_PROTON)]
    protons = [index for index in indices if index not in carbons]
    if len(carbons) != 1 or not (len(protons) == 1 or _are_geminal(table, protons)):
        raise several_compounds()
    return [*_two_nuclei(columns, carbons[0], protons), *_missing(table, carbons[0])]


def _missing(table: Table, index: int) -> list[Unused]:
    """Rows that say that a shift is unknown: the list is shorter than the compound's."""
    rows = sorted(row for row in (*table.rows, *table.interruptions) if row.cell(index).lower() in cells.MISSING)
    return [Unused(f"Line {row.line}", f"It has “{row.cell(index)}” in place of a shift.") for row in rows[:5]]


def as_experiment(spectrum: Spectrum, experiment: Experiment | Unused | None) -> Spectrum:
    """Mark a 13C list as the DEPT that its name says it is."""
    is_dept = experiment in ("DEPT-45", "DEPT-90", "DEPT-135")
    if spectrum.kind != "13C" or not is_dept or 0 in (spectrum.hydrogens or ()):
        return spectrum
    hydrogens = spectrum.hydrogens or ([1] * len(spectrum.shifts) if experiment == "DEPT-90" else None)
    return structs.replace(spectrum, protonated_only=True, hydrogens=hydrogens)


def _is_amide_list(table: Table) -> bool:
    """Sparky's 15N shifts lie where aromatic carbons do; only the assignments tell."""
    return 2 * sum(bool(re.fullmatch(r"\w+N-\w*HN?", row.cells[0][:40])) for row in table.rows) > len(table.rows)


def _are_geminal(table: Table, protons: list[int]) -> bool:
    """Columns such as "δHa" and "δHb"."""
    if len(protons) != 2 or len(table.header) <= protons[1]:
        return False
    first, second = (table.header[index] for index in protons)
    return first != second and protons[1] - protons[0] == 1 and bool(re.search(r"H.?(?:[bβ]|eq|ax)\b", second))


def _one_nucleus(columns: Columns, index: int, chosen: Nucleus | None) -> Spectrum:
    table, role = columns.table, columns.roles[index]
    shifts = [shift for row in table.rows for shift in shifts_at(row, index)]
    if not shifts:
        raise InputError("The table's column of shifts is empty.")
    if table.experiment == "HSQC" and role != "1H" and max(shifts) <= HIGHEST_PROTON:
        raise InputError("An HSQC table needs two columns of shifts, 1H and 13C.")
    nucleus = role if role in ("13C", "1H") else chosen or nucleus_of(shifts, table)
    if nucleus == "13C":
        return _carbon_list([peak for row in carbon_peaks(columns, index) for peak in row], table)
    peaks = [peak for row in proton_peaks(columns, [index]) for peak in row]
    are_multiplets = columns.all_of("count", "multiplicity", "range") or any(peak.count for peak in peaks)
    names = " ".join([*table.names, *(row.text for row in table.titles)])
    are_lines = columns.all_of("intensity") and not are_multiplets and not re.search(r"pure.?shift|psyche", names, re.I)
    if are_lines and (heights := _intensities(peaks)):
        from search_engine.processing import proton_spectrum

        lines = _checked([peak.shift for peak in peaks], "1H")
        return proton_spectrum(lines, heights, frequency_in(columns, index), table.solvent)
    return _spectrum("1H", peaks, table)


def nucleus_of(shifts: list[float], table: Table) -> Nucleus:
    if table.experiment in CARBON_EXPERIMENTS[1:] or any(re.match(r"δ ?C\b", row.text) for row in table.titles):
        return "13C"
    if table.experiment == "1H" and max(shifts) <= HIGHEST_PROTON:
        return "1H"
    titles = " ".join(row.text for row in table.titles)
    return infer_nucleus(shifts, "13C" if table.experiment == "13C" else titles)


def _intensities(peaks: Sequence[Peak]) -> list[float]:
    """Empty unless every peak has one."""
    heights = [peak.intensity for peak in peaks if peak.intensity is not None]
    return heights if len(heights) == len(peaks) and any(heights) and max(map(abs, heights)) < 1e30 else []


def _checked(shifts: list[float], nucleus: Nucleus) -> list[float]:
    for shift in shifts:
        check_shift(shift, nucleus)
    return shifts


def _spectrum(kind: Any, peaks: Sequence[Peak], table: Table, shifts: Any = None) -> Spectrum:
    hydrogens, counts = [peak.hydrogens for peak in peaks], [peak.count for peak in peaks]
    return Spectrum(
        kind,
        shifts or [peak.shift for peak in peaks],
        hydrogens=hydrogens if any(each is not None for each in hydrogens) else None,
        counts=counts if any(counts) and kind != "HSQC" else None,
        solvent=table.solvent,
    )


def _carbon_list(peaks: list[Peak], table: Table) -> Spectrum:
    plain = _spectrum("13C", peaks, table)
    named = [cell for cell, role in zip(table.header, table.roles, strict=True) if role in ("intensity", "type")]
    experiment = replace(table, titles=[*table.titles, *(Row(0, [cell]) for cell in named)]).experiment
    heights = _intensities(peaks)
    if plain.hydrogens or not heights:
        return as_experiment(plain, table.experiment)
    from search_engine.processing import carbon_spectrum

    kind = experiment if isinstance(experiment, str) and experiment in CARBON_EXPERIMENTS else "13C"
    return carbon_spectrum(plain.carbon_shifts, heights, kind, table.solvent)


def _two_nuclei(columns: Columns, carbon: int, proton_columns: list[int]) -> list[Spectrum]:
    table = columns.table
    carbons, protons = carbon_peaks(columns, carbon), proton_peaks(columns, proton_columns)
    every_carbon, every_proton = ([peak for row in rows for peak in row] for rows in (carbons, protons))
    if not every_carbon or not every_proton:
        return [_spectrum("13C" if every_carbon else "1H", every_carbon or every_proton, table)]
    bonds = _bonds(columns, carbons, protons)
    pairs = [(proton.shift, carbon.shift) for proton, carbon in bonds]
    distinct = list({(peak.shift, str(peak.hydrogens)): peak for peak in every_carbon}.values())
    if not bonds or _are_separate_lists(columns, carbons, protons, pairs):
        return [_spectrum("13C", distinct, table), _spectrum("1H", every_proton, table)]
    spectra = [_spectrum("HSQC", [carbon for _, carbon in bonds], table, pairs)]
    if table.experiment != "HSQC" and one_bond_share(pairs) < SURELY_ONE_BOND - 1 / len(pairs):
        raise InputError(
            "Many of these 1H and 13C shifts cannot be a proton and its own carbon, so this may be an HMBC. "
            "If it is an HSQC, write “HSQC” on a line above the table."
        )
    if not spectra[0].hydrogens and (heights := _intensities([proton for proton, _ in bonds])):
        from search_engine.processing import hsqc_spectrum

        spectra = [hsqc_spectrum(pairs, heights, table.solvent)]
    if {peak.shift for peak in distinct} - {shift for _, shift in pairs}:
        spectra.insert(0, _spectrum("13C", distinct, table))
    if len(every_proton) > len(bonds) or any(peak.count for peak in every_proton):
        spectra.append(_spectrum("1H", every_proton, table))
    return spectra


def _bonds(columns: Columns, carbons: list[list[Peak]], protons: list[list[Peak]]) -> list[tuple[Peak, Peak]]:
    """A proton without a carbon in its row is the second one of the carbon above ("1b"), or else an OH or NH."""
    bonds: list[tuple[Peak, Peak]] = []
    above: list[Peak] = []
    last_atom, has_positions = "", bool(columns.all_of("position"))
    for position, own, attached in zip(columns.cells_of("position"), carbons, protons, strict=True):
        atom = re.sub(r"^[CH]-?|[ -]?(?:[abαβ]|ax|eq)$", "", position)
        if own or not (has_positions and atom in ("", last_atom)):
            above, last_atom = own, atom
        if len(above) == 1:
            bonds += [(proton, above[0]) for proton in attached]
    return bonds


def _are_separate_lists(
    columns: Columns, carbons: list[list[Peak]], protons: list[list[Peak]], pairs: list[tuple[float, float]]
) -> bool:
    """Two sorted lists side by side, whose rows pair nothing. One ends early, or the pairs are impossible."""
    lists = [[peak.shift for row in rows for peak in row] for rows in (protons, carbons)]
    if len(columns.all_of("intensity")) > 1 and columns.table.experiment != "HSQC":
        return True
    if columns.table.experiment == "HSQC" or not all(map(is_sorted, lists)):
        return False
    has_gaps = any(not all(rows[: len(shifts)]) for rows, shifts in zip((protons, carbons), lists, strict=True))
    is_uneven = len(lists[0]) != len(lists[1]) and not columns.all_of("position")
    return not has_gaps and (is_uneven or one_bond_share(pairs) < SURELY_ONE_BOND)
