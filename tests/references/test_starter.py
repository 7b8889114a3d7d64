"""The shipped solvent tables."""

import gzip

import msgspec

from search_engine.record import Record
from search_engine.references.doubts import doubts_about
from tests.sites import ROOT


def test_no_solvent_table_is_suspect():
    records = msgspec.json.Decoder(Record).decode_lines(gzip.decompress((ROOT / "data/starter.jsonl.gz").read_bytes()))
    doubts = {(record.name, doubts_about(spectrum, "")) for record in records for spectrum in record.spectra}
    assert doubts == {(record.name, "") for record in records}
