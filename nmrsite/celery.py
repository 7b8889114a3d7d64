"""The entry point of `celery -A nmrsite worker`."""

import os

import django

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "nmrsite.settings")
os.environ.setdefault("NMRSITE_DISPATCH", "celery")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the workers already fill the cores
django.setup()

from nmr.dispatch.celery.worker import app  # noqa: E402 (models load only once Django is set up)

__all__ = ["app"]
