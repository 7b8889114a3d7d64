"""Links from a compound to other sites. They are shown, and never fetched."""

import re
from urllib.parse import urlencode

from nmr.models import Compound
from search_engine.references import nmrshiftdb2

_ADDRESS = re.compile(r"(?<![\w:])(?:(https?://)|(?=www\.))([^\s<>\"]+)", re.IGNORECASE)
_DOI = re.compile(r"\b10\.\d{4,9}/[^\s<>\"?#]+")


def links_of(compound: Compound) -> dict[str, str]:
    """Addresses by their labels."""
    links = {}
    if own := address_in(compound.source):
        links["Source"] = own
    elif nmrshiftdb2.SOURCE in compound.library.source and re.fullmatch("[0-9]+", compound.record_id):
        links["Source"] = nmrshiftdb2.RECORD_URL + compound.record_id
    elif general := address_in(compound.library.source):
        links["Source"] = general
    if compound.inchikey:
        links["PubChem"] = "https://pubchem.ncbi.nlm.nih.gov/#" + urlencode({"query": compound.inchikey})
    return links


def address_in(text: str) -> str:
    """The first web address or DOI of a citation, always as http or https."""
    if address := _ADDRESS.search(text):
        return _trimmed((address[1] or "https://") + address[2])
    return _trimmed(f"https://doi.org/{doi[0]}") if (doi := _DOI.search(text)) else ""


def _trimmed(address: str) -> str:
    """Without the punctuation of the sentence around it."""
    address = address.rstrip(".,;")
    return address.removesuffix(")") if address.count(")") > address.count("(") else address
