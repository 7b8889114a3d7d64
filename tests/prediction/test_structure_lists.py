import gzip
import zipfile

import pytest
from rdkit import Chem

from search_engine.errors import InputError
from search_engine.prediction.structures import read_structures

ETHANOL = "LFQSCWFLJHTTHZ-UHFFFAOYSA-N"
LOTUS = f"""structure_wikidata,structure_inchikey,structure_smiles,structure_smiles_2D,structure_nameIupac,\
structure_nameTraditional,structure_taxonomy_npclassifier_03class,organism_name,organism_taxonomy_ottid,\
organism_taxonomy_06family,organism_taxonomy_07tribe
Q1,{ETHANOL},CCO,CCO,ethanol,alcohol,Alcohols,Mentha spicata,12,Lamiaceae,NA
Q1,{ETHANOL},CCO,CCO,ethanol,alcohol,Alcohols,Salvia rosmarinus,13,Lamiaceae,NA
"""
COCONUT = (
    'identifier,canonical_smiles,name,iupac_name,organisms\nCNP1.0,CCO,,ethanol,"Mentha|Apis mellifera L., 1758"\n'
)


@pytest.fixture
def read(tmp_path):
    def run(content, problems=None):
        path = tmp_path / "list"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        found = read_structures([path], lambda *problem: problems.append(" ".join(problem)))
        return [(each.id, each.name, each.smiles, each.taxa) for each in found]

    return run


def test_the_rows_of_one_lotus_compound_are_joined(read):
    expected = [(ETHANOL, "alcohol", "CCO", ["Mentha spicata", "Lamiaceae", "Salvia rosmarinus"])]
    assert read(gzip.compress(LOTUS.encode())) == expected


def test_coconut_comes_zipped(read, tmp_path):
    with zipfile.ZipFile(tmp_path / "coconut.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("coconut.csv", COCONUT)
    expected = [("CNP1.0", "ethanol", "CCO", ["Mentha", "Apis mellifera L., 1758"])]
    assert read((tmp_path / "coconut.zip").read_bytes()) == expected


@pytest.mark.parametrize("molfile", [Chem.MolToMolBlock, Chem.MolToV3KMolBlock])
def test_sd_files(read, molfile):
    tags = "> <lotus_id> \nLTS1\n\n> <Unordered_taxonomy> \nMentha,Lamiaceae\n\n$$$$\n"
    assert read(molfile(Chem.MolFromSmiles("OCC")) + tags) == [("LTS1", "", "CCO", ["Mentha", "Lamiaceae"])]


@pytest.mark.parametrize(
    "text",
    [
        "CCO ethanol",
        "# solvents\r\n\r\nCCO\tethanol\r\n",
        "SMILES Name\nCCO ethanol\n",
        "\ufeffMy list\n\nName;SMILES\n;\nethanol; CCO\n",
        'smiles,name\n"CCO","ethanol"\n',
        "CCO,ethanol\n",
    ],
)
def test_lists_as_people_save_them(read, text):
    assert read(text) == [(ETHANOL, "ethanol", "CCO", [])]


def test_bad_rows_are_named_and_the_rest_kept(read):
    problems = []
    found = read("id,smiles,name\na,CCO,x\na,CCC,y\nb,,z\nc,ClCCCl,1,2-dichloroethane\na,OCC,x\n", problems)
    assert found == [("a", "x", "CCO", [])]
    for problem, expected in zip(problems, ["3 Another structure", "4 It has no SMILES", "5 It has more"], strict=True):
        assert problem.startswith(f"list, line {expected}")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no usable"),
        ("name,mass\nx,1\n", "SMILES column"),
        ("CCO".encode("utf-16"), "UTF-8"),
        (b"\x1f\x8b", "ended"),
    ],
)
def test_a_file_without_structures_is_refused(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content, [])


def test_a_structure_too_large_for_an_inchi_still_gets_an_id(read):
    assert [smiles for _, _, smiles, _ in read("C" * 1100)] == ["C" * 1100]
