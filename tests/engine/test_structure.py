import pytest

from search_engine.errors import InputError
from search_engine.structure import parse_smiles
from search_engine.substructure import Substructure


@pytest.mark.parametrize("parse", [parse_smiles, Substructure.parse])
@pytest.mark.parametrize(
    "text", ["CC\N{CYRILLIC CAPITAL LETTER O}", "\N{CYRILLIC CAPITAL LETTER ES}CO", "CC O", "CC\nO"]
)
def test_a_smiles_that_rdkit_would_cut_short_is_refused(parse, text):
    with pytest.raises(InputError, match="it holds"):
        parse(text)


@pytest.mark.parametrize("text", [" CCO\n", "\ufeffCCO\u200b", "CCO |$;;$|"])
def test_what_surrounds_a_smiles_does_no_harm(text):
    assert parse_smiles(text).GetNumAtoms() == 3
