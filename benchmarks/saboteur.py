"""Kills and suspends the parts of a test cluster at random. It touches only that cluster's own processes."""

import signal
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from random import Random

import psutil

from tests.clusters import Cluster


class Saboteur:
    """Each fault is a method that returns whether it found something to strike."""

    def __init__(self, cluster: Cluster, random: Random, longest_outage: float) -> None:
        self.cluster, self.random, self.longest_outage = cluster, random, longest_outage
        self.faults = [self.kill_worker, self.stop_worker, self.kill_scheduler, self.stop_scheduler, self.kill_all]
        if cluster.broker:
            self.faults += [self.kill_broker, self.stop_broker, self.kill_web_process]
        self.deck: list[Callable[[], bool]] = []
        self.dealt: Counter[str] = Counter()
        self.repairs: dict[object, tuple[float, Callable[[], object]]] = {}  # by victim: when, and how

    def strike(self) -> bool:
        """Faults are dealt from a shuffled deck, so that even a short run meets each kind."""
        self.deck = self.deck or self.random.sample(self.faults, len(self.faults))
        for fault in self.deck:
            if fault():
                self.deck.remove(fault)
                self.dealt[fault.__name__] += 1
                return True
        return False

    def repair(self) -> None:
        for victim, (due, mend) in list(self.repairs.items()):
            if time.monotonic() >= due:
                del self.repairs[victim]
                with suppress(psutil.NoSuchProcess):
                    mend()

    def _later(self, victim: object, mend: Callable[[], object]) -> bool:
        self.repairs[victim] = time.monotonic() + self.random.uniform(0.2, self.longest_outage), mend
        return True

    def _workers(self) -> list[psutil.Process]:
        if self.cluster.broker:
            return [process for worker in self.cluster.celery_workers for process in worker.children()]
        web_processes = self.cluster.web.children()
        return [process for process in self.cluster.web.children(recursive=True) if process not in web_processes]

    def _schedulers(self) -> list[psutil.Process]:
        """On Celery, each worker's main process does the scheduler's upkeep."""
        if self.cluster.broker:
            return [worker.process for worker in self.cluster.celery_workers if worker.children()]
        with suppress(psutil.Error):
            return [process for process in self.cluster.web.children() if process.children()]
        return []

    def _signal(self, candidates: list[psutil.Process], number: int) -> psutil.Process | None:
        if candidates := [process for process in candidates if process not in self.repairs]:
            victim = self.random.choice(candidates)
            with suppress(psutil.NoSuchProcess):
                victim.send_signal(number)  # psutil refuses if the number has passed to another process
                return victim
        return None

    def _suspend(self, candidates: list[psutil.Process]) -> bool:
        victim = self._signal(candidates, signal.SIGSTOP)
        return victim is not None and self._later(victim, victim.resume)

    def kill_worker(self) -> bool:
        return self._signal(self._workers(), signal.SIGKILL) is not None

    def stop_worker(self) -> bool:
        return self._suspend(self._workers())

    def kill_scheduler(self) -> bool:
        victim = self._signal(self._schedulers(), signal.SIGKILL)
        for worker in self.cluster.celery_workers:
            if worker.process is victim:  # as systemd or Docker would; gunicorn replaces its own processes
                victim.wait(30)
                self._later(worker, worker.start)
        return victim is not None

    def stop_scheduler(self) -> bool:
        return self._suspend(self._schedulers())

    def kill_web_process(self) -> bool:
        return self._signal(self.cluster.web.children(), signal.SIGKILL) is not None

    def kill_all(self) -> bool:
        for program in self.cluster.programs:
            program.kill()
            self.repairs.pop(program, None)
        for program in self.cluster.programs:
            program.start()
        return True

    def _broker_is_well(self) -> bool:
        return self.cluster.broker not in self.repairs and bool(self.cluster.broker.is_up())

    def kill_broker(self) -> bool:
        if not self._broker_is_well():
            return False
        self.cluster.broker.stop()
        return self._later(self.cluster.broker, lambda: self.cluster.broker.start(wait=False))

    def stop_broker(self) -> bool:
        if not self._broker_is_well():
            return False
        self.cluster.broker.send_signal(signal.SIGSTOP)
        return self._later(self.cluster.broker, lambda: self.cluster.broker.send_signal(signal.SIGCONT))
