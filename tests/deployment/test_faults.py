"""The fault benchmark in short: every kind of fault once."""

import pytest

from benchmarks import faults
from tests.clusters import Cluster


@pytest.mark.parametrize("back_end", ["zeromq", "celery"])
def test_no_search_is_lost_stuck_or_stored_twice(back_end, request, tmp_path):
    database, broker, kinds = None, None, 5
    if back_end == "celery":
        database, broker = request.getfixturevalue("postgresql").new_database(), request.getfixturevalue("redis")
        kinds = 8
    with Cluster(tmp_path, database, broker, NMRSITE_LEASE_SECONDS=2) as cluster:
        report = faults.run(cluster, searches=30 * kinds, per_fault=30, seed=1, longest_outage=3)
    assert report["wrong"] == {"lost": 0, "stuck": 0, "stored twice": 0, "different": 0}
    assert len(report["faults"]) == kinds


def test_the_benchmark_notices_each_kind_of_harm():
    reply = {"status": "done", "results": ["acetone"]}
    expected = [faults.Errand(-1, {}, reply=reply)]
    errands = [faults.Errand(number, {}, 1, {"id": str(number)}, reply) for number in range(7)]
    rows = [{"id": str(number), "label": number, "status": "done", "stored": 1} for number in range(1, 7)]
    rows[0]["status"] = "running"
    rows[1]["stored"] = 2
    rows.append(rows[2] | {"id": "copy"})
    errands[5].reply = reply | {"results": ["ethanol"]}
    wrong = faults.judge(errands, expected, rows, log="search=4 done after 1 s\n" * 2)
    assert wrong == {"lost": 1, "stuck": 1, "stored twice": 3, "different": 1}
