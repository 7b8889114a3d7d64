import io
import json

import pytest
from django.core.management import call_command

from nmr.references import search_references
from search_engine.query import Query
from search_engine.spectrum import Spectrum


@pytest.fixture
def home(settings, tmp_path):
    settings.NMRSITE_HOME = tmp_path / "home"
    settings.NMRSITE_HOME.mkdir()
    return settings.NMRSITE_HOME


@pytest.fixture
def loadreference(db, home):
    """Run the command. Gives what it wrote to standard output and to standard error."""

    def run(*arguments):
        out, err = io.StringIO(), io.StringIO()
        call_command("loadreference", *map(str, arguments), verbosity=0, stdout=out, stderr=err)
        return out.getvalue(), err.getvalue()

    return run


@pytest.fixture
def jsonl(tmp_path):
    def write(*records, name="lab.jsonl"):
        lines = [record if isinstance(record, str) else json.dumps(record) for record in records]
        (tmp_path / name).write_text("\n".join(lines), encoding="utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def ethanol():
    spectrum = {"kind": "13C", "shifts": [18.41, 58.28], "hydrogens": [3, 2], "atoms": [[0], [1]], "solvent": "CDCl3"}
    return {"id": "a", "name": "ethanol", "smiles": "CCO", "spectra": [spectrum]}


@pytest.fixture
def acetone():
    return {"id": "b", "name": "acetone", "smiles": "CC(C)=O", "spectra": [{"kind": "13C", "shifts": [30.92, 207.07]}]}


@pytest.fixture
def lab(loadreference, jsonl, ethanol, acetone):
    from nmr.models import Library

    loadreference(jsonl(ethanol, acetone))
    return Library.objects.get(name="lab")


@pytest.fixture
def find():
    """Search. Gives the library, id and name of each hit that pairs every shift exactly."""

    def search(*shifts, **options):
        answer, _ = search_references(Query([Spectrum("13C", list(shifts))], **options))
        return [
            (hit.library, hit.id, hit.name)
            for hit in answer.hits
            if sum(abs(ours - theirs) < 0.01 for ours, theirs in hit.evidence[0].pairs) == len(shifts)
        ]

    return search


@pytest.fixture
def sd_record():
    """Ethanol, drawn O, CH2, CH3 and then one explicit H of the CH2, with the given tags."""

    def record(**tags):
        atoms = "".join(f"{x:10.4f}    0.0000    0.0000 {symbol:<3} 0  0\n" for x, symbol in enumerate("OCCH"))
        bonds = "  1  2  1  0\n  2  3  1  0\n  2  4  1  0\n"
        data = "".join(
            f"> <{name.replace('_', ' ')}>\n{value}\n\n" for name, value in {"nmrshiftdb2_ID": 7, **tags}.items()
        )
        return f"ethanol\n\n\n  4  3  0  0  0  0  0  0  0  0999 V2000\n{atoms}{bonds}M  END\n{data}$$$$\n"

    return record
