"""How a web server learns of Celery workers on other machines."""

from django.db import models


class Heartbeat(models.Model):
    name = models.CharField(max_length=200, primary_key=True)  # of the worker's main process
    seen = models.DateTimeField()
    processes = models.JSONField(default=list)  # a WorkerState for each one in its pool

    def __str__(self) -> str:
        return self.name
