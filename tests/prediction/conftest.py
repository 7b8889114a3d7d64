import gzip
from functools import cache

import msgspec
import pytest

from search_engine.errors import InputError
from search_engine.record import Record
from tests.sites import ROOT


@cache
def shipped_predictions():
    with gzip.open(ROOT / "data/starter-predicted.jsonl.gz") as file:
        return {record.name: record for record in msgspec.json.Decoder(Record).decode_lines(file.read())}


@pytest.fixture
def famous():
    """The starter's predicted records, by name."""
    return shipped_predictions()


@pytest.fixture
def recorded(famous, monkeypatch):
    """In place of the predictor, which takes seconds to start: its output for the starter. Lists what was asked."""
    from search_engine.prediction import spectra

    known, asked = {record.smiles: record.spectra for record in famous.values()}, []

    def predict(smiles):
        asked.append(smiles)
        if smiles not in known:
            raise InputError("The predictor cannot handle this structure.")
        return known[smiles]

    monkeypatch.setattr("search_engine.prediction.find_spec", lambda name: True)
    monkeypatch.setattr(spectra, "predict", predict)
    monkeypatch.setattr("nmr.references.predicting.predict_all", lambda all: (spectra.try_predicting(x) for x in all))
    return asked


@pytest.fixture
def not_installed(monkeypatch):
    monkeypatch.setattr("search_engine.prediction.find_spec", lambda name: None)
