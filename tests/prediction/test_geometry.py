import pytest
from rdkit import Chem

from search_engine.errors import InputError
from search_engine.prediction.geometry import conformer, rdDistGeom


def test_a_molecule_at_the_size_limit_gets_more_time_than_a_small_one(monkeypatch):
    allowed = []
    monkeypatch.setattr(rdDistGeom, "EmbedMultipleConfs", lambda _, count, settings: allowed.append(settings.timeout))
    for atoms in (20, 120):
        with pytest.raises(InputError, match="No 3D geometry"):
            conformer(Chem.MolFromSmiles("C" * atoms))
    assert allowed[-1] >= 3 * allowed[0]
