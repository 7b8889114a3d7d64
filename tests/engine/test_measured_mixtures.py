"""Mixture mode against the whole of nmrshiftdb2, through the command line."""

import json
from statistics import mean

from tests.sites import nmrsite


def components(home, *arguments):
    replies = nmrsite(home, "search", "--json", "--mixture", *arguments).stdout.splitlines()
    return [{each["inchikey"][:14] for each in json.loads(reply)["components"]} for reply in replies]


def test_merged_carbon_lists_are_taken_apart(shared, full_home, tmp_path):
    cases = [json.loads(line) for line in (shared / "data/queries/c13-mixture.jsonl").read_text().splitlines()[::3]]
    (tmp_path / "blind.jsonl").write_text("\n".join(json.dumps({"spectra": each["spectra"]}) for each in cases))
    pairs = zip(components(full_home, tmp_path / "blind.jsonl"), (set(each["answer"]) for each in cases), strict=True)
    assert mean(2 * len(named & true) / (len(named) + len(true)) for named, true in pairs) >= 0.70


def test_peppermint_oil_holds_menthol_and_menthone(shared, full_home):
    (named,) = components(full_home, "--together", *(shared / "data/files/mixtures").glob("peppermint*"))
    assert {"NOOLISFMXDJSKH", "NFLGAXVYCFJBMK"} <= named
    assert len(named) <= 8
