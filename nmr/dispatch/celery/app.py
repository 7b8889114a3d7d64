"""Celery's configuration, for web processes and workers alike."""

from celery import Celery
from django.conf import settings

WAKE = "nmrsite.wake"

# Celery's Django fix-up would reconnect to the database for every task.
app = Celery("nmrsite", broker=settings.NMRSITE_BROKER_URL, fixups=[])
app.conf.update(
    task_default_queue="nmrsite",
    task_ignore_result=True,
    accept_content=["json"],
    # Leases bring a search back, so no message needs to be kept, sent again or acknowledged late.
    task_default_delivery_mode="transient",
    task_publish_retry=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    broker_transport_options={"socket_timeout": 10, "socket_connect_timeout": 4},
    worker_prefetch_multiplier=1,
    worker_concurrency=settings.NMRSITE_WORKERS,
    worker_pool_start_method="fork",  # the pool's processes share memory with their parent
    worker_enable_remote_control=False,
)
