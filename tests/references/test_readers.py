import gzip
import io
import json
from itertools import islice
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rdkit import Chem

from search_engine.drawing import structure_svg
from search_engine.errors import InputError
from search_engine.query import Query
from search_engine.reading import Upload
from search_engine.references.assignments import Atoms, assign, carbon_spectrum, check_assignments
from search_engine.references.entries import MAX_RECORD_CHARACTERS, split_entries
from search_engine.references.files import read_entry, read_records
from search_engine.references.measured import measured_record
from search_engine.references.peak_text import read_peaks, write_peaks
from search_engine.spectrum import Spectrum
from search_engine.structure import parse_smiles

CARBONS = "18.41;0.0Q;2|58.28;0.0T;1|"


def read(content):
    content = content.encode() if isinstance(content, str) else content
    return [read_entry(entry) for entry in split_entries(io.BytesIO(content))]


@pytest.mark.parametrize("methyl", ["1.25;0.0;2|", "1.25;0.0t;2|" * 3])
@pytest.mark.parametrize("methylene", ["3.72;0.0;1|", "3.72;0.0;3|"])
def test_sd_assignments_follow_their_atoms_into_the_smiles(sd_record, methyl, methylene):
    (reading,) = read(sd_record(Spectrum_13C_0=CARBONS, Spectrum_1H_1=f"{methyl}{methylene}1.32;0.0;0|"))
    assert (reading.record.id, reading.record.name, reading.record.smiles) == ("7", "ethanol", "CCO")
    assert reading.record.spectra == [
        Spectrum("13C", [18.41, 58.28], hydrogens=[3, 2], counts=[1, 1], atoms=[[0], [1]]),
        Spectrum("1H", [1.25, 1.32, 3.72], counts=[3, 1, 2], atoms=[[0], [2], [1]]),
        Spectrum("HSQC", [(1.25, 18.41), (3.72, 58.28)], hydrogens=[3, 2], atoms=[[0], [1]]),
    ]


def test_two_shifts_on_a_methylene_are_one_proton_each(sd_record):
    (reading,) = read(sd_record(Spectrum_1H_0="3.6;0.0;1|3.8;0.0;3|"))
    assert reading.record.spectra[0].counts == [1, 1]


@pytest.mark.parametrize("signals", [[(30.92, 0), (30.92, 2), (207.07, 1)], [(30.92, 2), (207.07, 1)]])
def test_equivalent_carbons_give_one_peak_whether_or_not_both_are_listed(signals):
    atoms = Atoms(parse_smiles("CC(C)=O"))
    spectrum = carbon_spectrum(assign("13C", signals, atoms), atoms)
    assert (spectrum.shifts, spectrum.counts, spectrum.atoms) == ([30.92, 207.07], [2, 1], [[0, 2], [1]])


@pytest.mark.parametrize("tag", ["Program", "NMRMethod", "GeomBasisSet"])
def test_calculated_spectra_are_marked_and_give_no_hsqc(sd_record, tag):
    (reading,) = read(sd_record(Spectrum_13C_0=CARBONS, Spectrum_1H_1="1.25;0.0;2|", **{tag: "0:6-31G* "}))
    assert [(each.kind, each.predicted) for each in reading.record.spectra] == [("13C", True), ("1H", False)]


def test_each_spectrum_gets_its_own_solvent(sd_record):
    spectra = {f"Spectrum_13C_{number}": CARBONS for number in range(3)}
    (reading,) = read(sd_record(**spectra, Solvent="1:1,4-dioxane 0:CDCl3/CD3OD 1:1 2:Unreported "))
    assert [each.solvent for each in reading.record.spectra] == ["CDCl3/CD3OD 1:1", "1,4-dioxane", None]


def test_an_impossible_shift_costs_only_its_own_spectrum(sd_record):
    (reading,) = read(sd_record(Spectrum_13C_0=CARBONS, Spectrum_1H_1="125;0.0;2|", Spectrum_17O_2="6;0.0;0|"))
    assert [each.kind for each in reading.record.spectra] == ["13C"]
    assert "125 ppm is outside" in reading.remarks[0]


def test_an_sd_record_that_is_cut_short_is_not_used(sd_record):
    whole = sd_record(Spectrum_13C_0=CARBONS)
    first, second = read(whole + whole[: whole.index("58.28")])
    assert first.record
    assert second.record is None
    assert "ends in the middle" in second.remarks[0]


@pytest.mark.parametrize(
    "save", [gzip.compress, lambda data: b"\xef\xbb\xbf" + data, lambda data: data.replace(b"\n", b"\r\n") + b"\r\n"]
)
def test_the_way_a_file_was_saved_makes_no_difference(sd_record, ethanol, save):
    for text in (sd_record(Spectrum_13C_0=CARBONS), json.dumps(ethanol) + "\n"):
        assert read(save(text.encode())) == read(text)
        assert read(text)[0].record.name == "ethanol"


def test_an_endless_line_is_refused():
    with pytest.raises(InputError, match="line 1 is over the limit"):
        read(gzip.compress(b"x" * 2 * MAX_RECORD_CHARACTERS))


def test_real_sd_records_are_assigned_to_atoms_that_can_give_their_peaks(shared):
    records = list(islice(read_records(shared / "data/library/nmrshiftdb2-sample.sdf.gz"), 300))
    spectra = [(spectrum, parse_smiles(record.smiles)) for record in records for spectrum in record.spectra]
    carbonyls = []
    for spectrum, molecule in spectra:
        check_assignments(spectrum, molecule)
        if spectrum.kind == "13C":
            ketones = {match[1] for match in molecule.GetSubstructMatches(parse_smiles("CC(=O)C"))}
            carbonyls += [
                shift for shift, atoms in zip(spectrum.shifts, spectrum.atoms, strict=True) if ketones & {*atoms}
            ]
    assert len(carbonyls) > 20
    assert sum(shift > 170 for shift in carbonyls) > 0.95 * len(carbonyls)


@st.composite
def spectra(draw):
    kind, size = draw(st.sampled_from(["13C", "1H", "HSQC"])), draw(st.integers(1, 5))

    def column(values):
        return draw(st.lists(values, min_size=size, max_size=size))

    def optional(values):
        drawn = column(st.none() | values)
        return drawn if any(value is not None for value in drawn) else None

    shift, types = st.floats(-5, 20), st.integers(0, 4)
    atoms = column(st.lists(st.integers(0, 99), max_size=3))
    return Spectrum(
        kind,
        column(st.tuples(shift, shift) if kind == "HSQC" else shift),
        hydrogens=optional(types | st.lists(types, min_size=2, max_size=3)),
        counts=optional(st.integers(1, 99)),
        intensities=optional(st.floats(allow_nan=False, allow_infinity=False)),
        atoms=atoms if any(atoms) else None,
        protonated_only=draw(st.booleans()),
        window=draw(st.none() | st.just((-10.5, 220.0))),
    )


@given(spectra())
def test_peaks_survive_being_written_as_text(spectrum):
    assert read_peaks(write_peaks(spectrum), spectrum.kind) == spectrum


@pytest.mark.parametrize("text", ["18.4 CH3\n58.3 CH2", "18.4 q, 58.3 t", "18.4;ch3\r\n\r\n58.3\tT", "18.4,Q,58.3,T"])
def test_peaks_can_be_typed_in_several_ways(text):
    assert read_peaks(text, "13C") == Spectrum("13C", [18.4, 58.3], hydrogens=[3, 2])


@pytest.mark.parametrize(
    ("text", "kind", "cause"),
    [
        ("18,4", "13C", "one shift or two"),
        ("18.4\nnan", "13C", "Line 2: “nan” is not understood"),
        ("1840", "13C", "outside the range"),
        ("1.25", "HSQC", "two shifts"),
        ("CH3 18.4", "13C", "needs a shift"),
        ("1.25 t", "1H", "not understood"),
    ],
)
def test_mistyped_peaks_are_named(text, kind, cause):
    with pytest.raises(InputError, match=cause):
        read_peaks(text, kind)


def test_drawings_need_no_inline_style():
    elements = list(ElementTree.fromstring(structure_svg("c1ccccc1O", 200, 100)).iter())
    assert sum("stroke" in element.attrib for element in elements) >= 7
    assert not any("style" in element.attrib for element in elements)


def test_a_flat_drawing_that_claims_to_be_3d_gets_no_false_stereochemistry():
    lines = Chem.MolToMolBlock(parse_smiles("CP(=O)(OC)OC")).splitlines()
    lines[1] = lines[1].replace("2D", "3D")
    (reading,) = read("\n".join(lines) + "\n> <ID>\n1\n\n> <Spectrum 13C 0>\n9.8;0.0Q;0|\n\n$$$$\n")
    assert reading.record.smiles == "COP(C)(=O)OC"


def read_with_smiles_tag(drawn, tag):
    """The molfile's first atom has the one shift."""
    molfile = Chem.MolToMolBlock(parse_smiles(drawn))
    (reading,) = read(f"{molfile}> <ID>\n1\n\n> <Spectrum 13C 0>\n22.9;0.0Q;0|\n\n> <SMILES>\n{tag}\n\n$$$$\n")
    return reading.record


@pytest.mark.parametrize(("tag", "methyl"), [("CC[C@@H](C)O", 3), ("O[C@@H](CC)C", 4), ("C[C@H](O)CC", 0)])
def test_the_smiles_tag_adds_stereochemistry_and_assignments_follow(tag, methyl):
    record = read_with_smiles_tag("CC(O)CC", tag)
    assert (record.smiles, record.spectra[0].atoms) == (tag, [[methyl]])
    assert record.structure.inchikey == Chem.MolToInchiKey(parse_smiles(tag))


@pytest.mark.parametrize(
    ("drawn", "tag"),
    [
        ("CC(O)CC", "CCC[C@@H](C)O"),  # another compound
        ("CC(O)CC", "C[C@"),
        ("C[C@H](O)CC", "C[C@@H](O)CC"),
        ("C/C=C/C(C)O", "C/C=C\\[C@H](C)O"),
        ("CC=CCC=CC", "C/C=C/C/C=C\\C"),  # either methyl could be the assigned one
    ],
)
def test_a_smiles_tag_that_is_not_safe_is_ignored(drawn, tag):
    assert read_with_smiles_tag(drawn, tag).smiles == Chem.CanonSmiles(drawn)


def test_the_kind_of_a_reference_may_be_in_lower_case(ethanol):
    line = json.dumps(ethanol)
    assert read(line.replace("13C", "13c"))[0].record.spectra == read(line)[0].record.spectra


def test_atom_map_numbers_do_not_break_symmetry():
    left, _, right = Atoms(Chem.MolFromSmiles("[CH3:1][CH2:2][CH3:3]")).symmetry
    assert left == right


@pytest.mark.parametrize(("integral", "kept"), [(5, [2.36, 7.26]), (1, [2.36])])
def test_a_signal_at_the_solvents_shift_stays_in_a_reference_if_the_structure_needs_it(integral, kept):
    table = Upload("1h.csv", f"1H shift,integral\n7.26,{integral}\n2.36,3\n".encode())
    record = measured_record([table], Query(solvent="CDCl3"), "Cc1ccccc1", "toluene", "", lambda remark: None)
    assert sorted(record.spectra[0].shifts) == kept
