"""What the machines of one site tell each other about clean-up jobs."""

from django.db import models


class JobRun(models.Model):
    """When the jobs of a period were last started."""

    period = models.CharField(max_length=10, primary_key=True)
    started = models.DateTimeField()

    def __str__(self) -> str:
        return f"{self.period} jobs, started {self.started:%Y-%m-%d %H:%M}"
