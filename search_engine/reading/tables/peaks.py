"""From a table whose columns are known to spectra."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from msgspec import structs

from search_engine.errors import InputError
from search_engine.reading.tables import cells
from search_engine.reading.tables.cells import Row, excerpt, is_blank, number_in
from search_engine.reading.tables.headers import SHIFT_ROLES, Role
from search_engine.reading.tables.layout import SURELY_ONE_BOND, column_roles, is_sorted, one_bond_share
from search_engine.reading.tables.paper import several_compounds
from search_engine.reading.tables.sections import Table, second_compound
from search_engine.reading.tables.shift_list import HIGHEST_PROTON, Nucleus, infer_nucleus
from search_engine.recording import Experiment, Unused
from search_engine.spectrum import MAX_COUNT, Hydrogens, Spectrum, check_shift

CARBON_EXPERIMENTS = ("13C", "DEPT-45", "DEPT-90", "DEPT-135", "APT", "DEPTQ")
NOT_CARBON_PROTON = "Only 1H, 13C and their one-bond correlations are searched."
_NOT_THE_COMPOUND = re.compile(r"solvent|impurity|art[ei]fact|(?:s\. ?)?reference|.*satellite", re.I)
_DEPT_SIGNS: dict[str, Hydrogens] = {"+": [1, 3], "up": [1, 3], "-": 2, "down": 2}


@dataclass(frozen=True)
class Peak:
    shift: float
    hydrogens: Hydrogens = None
    count: int | None = None
    intensity: float | None = None


@dataclass(frozen=True)
class Columns:
    table: Table
    roles: list[Role]

    def all_of(self, *wanted: Role) -> list[int]:
        return [index for index, role in enumerate(self.roles) if role in wanted and any(self.table.column(index))]

    def cells_of(self, *wanted: Role) -> list[str]:
        """The first column in the first of these roles that has one; else blanks."""
        found = [index for role in wanted for index in self.all_of(role)]
        return self.table.column(found[0]) if found else [""] * len(self.table.rows)

    def highest(self, index: int) -> float:
        return max((shift for row in self.table.rows for shift in _shifts(row, index)), default=0.0)


def read_peak_table(table: Table, nucleus: Nucleus | None) -> list[Spectrum | Unused]:
    columns = _compound_rows(Columns(table, column_roles(table)))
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


def _compound_rows(columns: Columns) -> Columns:
    """Without the rows that Mnova marks as solvent, impurity or artefact."""
    table, marks = columns.table, columns.all_of("type")
    for row in table.interruptions:
        has_numbers = not table.spaced and any(number_in(cell) is not None for cell in row.cells)
        is_footnote = row.line > table.rows[-1].line and not has_numbers
        is_empty = not any(row.cell(index) for index in columns.all_of(*SHIFT_ROLES))
        if not is_footnote and not (is_empty and table.header and "position" in columns.roles):
            for index in columns.all_of(*SHIFT_ROLES) if has_numbers else ():
                _shifts(row, index)  # names the cell, if it is a mistyped shift
            raise second_compound(row)
    rows = [row for row in table.rows if not any(_NOT_THE_COMPOUND.fullmatch(row.cell(i)[:40]) for i in marks)]
    if not rows:
        raise InputError("Every peak in the table is marked as solvent, impurity or artefact.")
    return Columns(replace(table, rows=rows), columns.roles)


def _is_amide_list(table: Table) -> bool:
    """Sparky's 15N shifts lie where aromatic carbons do; only the assignments tell."""
    return 2 * sum(bool(re.fullmatch(r"\w+N-\w*HN?", row.cells[0][:40])) for row in table.rows) > len(table.rows)


def _are_geminal(table: Table, protons: list[int]) -> bool:
    """Columns such as "δHa" and "δHb"."""
    if len(protons) != 2 or len(table.header) <= protons[1]:
        return False
    first, second = (table.header[index] for index in protons)
    return first != second and protons[1] - protons[0] == 1 and bool(re.search(r"H.?(?:[bβ]|eq|ax)\b", second))


def _shifts(row: Row, index: int) -> list[float]:
    cell = row.cell(index)
    shifts = cells.shifts_in(cell)
    if not shifts and not is_blank(cell):
        raise InputError(
            f"“{excerpt(cell)}” on line {row.line} is not a number. That column should hold shifts in ppm."
        )
    return shifts


def _one_nucleus(columns: Columns, index: int, chosen: Nucleus | None) -> Spectrum:
    table, role = columns.table, columns.roles[index]
    shifts = [shift for row in table.rows for shift in _shifts(row, index)]
    if not shifts:
        raise InputError("The table's column of shifts is empty.")
    if table.experiment == "HSQC" and role != "1H" and max(shifts) <= HIGHEST_PROTON:
        raise InputError("An HSQC table needs two columns of shifts, 1H and 13C.")
    nucleus = role if role in ("13C", "1H") else chosen or nucleus_of(shifts, table)
    if nucleus == "13C":
        return _carbon_list([peak for row in _carbons(columns, index) for peak in row], table)
    peaks = [peak for row in _protons(columns, [index]) for peak in row]
    are_multiplets = columns.all_of("count", "multiplicity", "range") or any(peak.count for peak in peaks)
    names = " ".join([*table.names, *(row.text for row in table.titles)])
    are_lines = columns.all_of("intensity") and not are_multiplets and not re.search(r"pure.?shift|psyche", names, re.I)
    if are_lines and (heights := _intensities(peaks)):
        from search_engine.processing import proton_spectrum

        lines = _checked([peak.shift for peak in peaks], "1H")
        return proton_spectrum(lines, heights, _mhz(columns, index), table.solvent)
    return _spectrum("1H", peaks, table)


def nucleus_of(shifts: list[float], table: Table) -> Nucleus:
    if table.experiment in CARBON_EXPERIMENTS[1:] or any(re.match(r"δ ?C\b", row.text) for row in table.titles):
        return "13C"
    if table.experiment == "1H" and max(shifts) <= HIGHEST_PROTON:
        return "1H"
    titles = " ".join(row.text for row in table.titles)
    return infer_nucleus(shifts, "13C" if table.experiment == "13C" else titles)


def _mhz(columns: Columns, index: int) -> float | None:
    pairs = zip(map(number_in, columns.table.column(index)), map(number_in, columns.cells_of("hz")), strict=True)
    ppm, hz = max(((ppm, hz) for ppm, hz in pairs if ppm and hz), default=(1.0, 0.0))
    return hz / ppm if 20 < hz / ppm < 1500 else None


def _carbons(columns: Columns, index: int) -> list[list[Peak]]:
    """The peaks of each row."""
    heights = cells.intensities_in(columns.cells_of("intensity", "integral"))
    rows = []
    for row, kind, height in zip(columns.table.rows, _carbon_types(columns, index), heights, strict=True):
        count = cells.count_in(row.cell(index), "13C")
        rows.append([Peak(shift, kind, count, height) for shift in _shifts(row, index)])
    return rows


def _carbon_types(columns: Columns, index: int) -> list[Hydrogens]:
    """From a column of types, the shifts' own cells, off-resonance letters or DEPT-135 signs: the first to give any."""
    for column in (columns.cells_of("type"), columns.table.column(index), _off_resonance_letters(columns, index)):
        types = [cells.carbon_type_in(cell) for cell in column]
        if any(each is not None for each in types):
            return types
    signs = [column for column, header in enumerate(columns.table.header) if re.search(r"DEPT.?135", header, re.I)]
    types = [_DEPT_SIGNS.get(row.cell(signs[0] if signs else None).lower()) for row in columns.table.rows]
    return types if [1, 3] in types else [None] * len(types)


def _off_resonance_letters(columns: Columns, index: int) -> list[str]:
    """In a decoupled spectrum nearly every line is a singlet, and the rest are split by fluorine or phosphorus."""
    others = [column for column in columns.all_of(*SHIFT_ROLES) if column != index]
    if not others:
        letters = columns.cells_of("multiplicity")
    elif index + 1 in columns.all_of("multiplicity") and (
        index < min(others) or len(columns.all_of("multiplicity")) > 1
    ):
        letters = columns.table.column(index + 1)
    else:
        return []  # they describe the protons
    has_couplings = not others and any(re.match(r"J|Class", header) for header in columns.table.header)
    singlets = sum(letter.lower() == "s" for letter in letters)
    return [] if has_couplings or singlets > 0.6 * len(letters) else letters


def _protons(columns: Columns, indices: list[int]) -> list[list[Peak]]:
    heights = cells.intensities_in(columns.cells_of("intensity", "integral"))
    details = zip(_integrals(columns), heights, columns.cells_of("range"), strict=True)
    rows = []
    for row, (count, height, span) in zip(columns.table.rows, details, strict=True):
        peaks = []
        for index in indices:
            shifts = _shifts(row, index) or cells.shifts_in(span)
            own = count or cells.count_in(row.cell(index), "1H") if len(shifts) == len(indices) == 1 else None
            peaks += [Peak(shift, None, own, height) for shift in shifts]
        rows.append(peaks)
    return rows


def _integrals(columns: Columns) -> list[int | None]:
    """Numbers of protons. Integrals on some other scale are worth less than none."""
    values = [number_in(cell.removesuffix("H")) for cell in columns.cells_of("count", "integral")]
    are_stated = bool(columns.all_of("count"))
    if not are_stated and (len(columns.all_of(*SHIFT_ROLES)) > 1 or columns.all_of("intensity")):
        return [None] * len(values)
    if not are_stated and not all(0.7 < v < 50 and abs(v - round(v)) < 0.2 + 0.03 * v for v in values if v is not None):
        return [None] * len(values)
    return [round(value) if value and 1 <= round(value) <= MAX_COUNT else None for value in values]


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
    carbons, protons = _carbons(columns, carbon), _protons(columns, proton_columns)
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
