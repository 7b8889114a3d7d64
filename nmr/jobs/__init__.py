"""Clean-up jobs, described in docs/operating.md."""

from nmr.jobs.running import run_due_jobs, run_jobs
from nmr.jobs.signals import PERIODS, daily, hourly, monthly, weekly

__all__ = ["PERIODS", "daily", "hourly", "monthly", "run_due_jobs", "run_jobs", "weekly"]
