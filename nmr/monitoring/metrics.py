"""Prometheus metrics. Labels come from fixed lists, so that nothing a user sent can appear in them."""

from collections.abc import Iterator, Mapping
from typing import Any

from prometheus_client.metrics_core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from nmr import dispatch
from nmr.monitoring.figures import figures
from nmr.statements import anonymous_bytes


class SiteMetrics(Collector):
    def collect(self) -> Iterator[Metric]:
        now, workers = figures(), dispatch.workers()
        lines = {line.priority.name.lower(): line for line in now.lines}
        lengths = {(name,): line.length for name, line in lines.items()}
        ages = {(name,): line.oldest_seconds for name, line in lines.items()}
        recent = {(outcome,): count for outcome, count in now.recent.items()}
        timings = {(stage, str(q)): time for stage, times in now.timings.items() for q, time in times.items()}
        yield _gauge("searches_queued", "Searches that wait for a worker.", lengths, "priority")
        yield _gauge("oldest_queued_seconds", "Age of the oldest queued search.", ages, "priority")
        yield _gauge("searches_running", "Searches that a worker holds.", {(): now.running})
        yield _gauge("searches_last_hour", "Searches that ended in the last hour.", recent, "outcome")
        yield _gauge("search_seconds", "Time taken by searches of the last hour.", timings, "stage", "quantile")
        yield _gauge("anonymous_bytes", "Size of the searches without an account.", {(): anonymous_bytes()})
        yield _gauge("dispatch_up", "1 if the scheduler answers.", {(): workers is not None})
        yield _gauge("workers_ready", "Workers that can search.", {(): sum(each.ready for each in workers or ())})


def _gauge(name: str, meaning: str, values: Mapping[Any, float], *labels: str) -> Metric:
    gauge = GaugeMetricFamily(f"nmrsite_{name}", meaning, labels=labels)
    for key, value in values.items():
        gauge.add_metric(key, value)
    return gauge
