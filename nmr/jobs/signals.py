"""One signal for each period. A job is a receiver; what it returns is its report."""

from django.dispatch import Signal

hourly = Signal()
daily = Signal()
weekly = Signal()
monthly = Signal()

PERIODS = {"hourly": hourly, "daily": daily, "weekly": weekly, "monthly": monthly}
