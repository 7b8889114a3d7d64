"""The environment variables of a site that is public or on several machines. See docs/deployment.md."""

import os
from importlib.util import find_spec
from typing import Any

import dj_database_url

from search_engine.extras import install_command

MIN_KEY_LENGTH = 50


def database_from_url(url: str) -> dict[str, Any]:
    if not url.startswith(("postgres://", "postgresql://")):
        raise SystemExit("DATABASE_URL must begin with postgresql://. Without it, nmrsite uses SQLite in its home.")
    _require("psycopg", extra="postgres")
    try:
        database = dict(dj_database_url.parse(url, conn_max_age=600, conn_health_checks=True))
    except ValueError:
        raise SystemExit("DATABASE_URL cannot be read. Percent-encode signs such as / and # in its password.") from None
    defaults = {
        "connect_timeout": 10,
        # A server that vanishes closes nothing. By default its clients would wait for 15 minutes to 2 hours.
        "keepalives_idle": 10,
        "keepalives_interval": 5,
        "keepalives_count": 4,
        "tcp_user_timeout": 30_000,
        # A machine that freezes while it stores a result must not keep that row locked.
        "options": "-c idle_in_transaction_session_timeout=60s",
    }
    return database | {"OPTIONS": defaults | dict(database.get("OPTIONS") or {})}  # type: ignore[call-overload]


def broker_url() -> str:
    _require("celery", extra="celery")
    url = os.environ.get("NMRSITE_BROKER_URL", "").strip()
    if not url.startswith(("redis://", "rediss://", "amqp://", "amqps://")):
        raise SystemExit("Celery needs NMRSITE_BROKER_URL, beginning with redis://, rediss://, amqp:// or amqps://.")
    return url


def shared_secret_key() -> str:
    """Empty unless the operator gives one."""
    key = os.environ.get("NMRSITE_SECRET_KEY", "").strip()
    if 0 < len(key) < MIN_KEY_LENGTH:
        raise SystemExit(f"NMRSITE_SECRET_KEY must have {MIN_KEY_LENGTH} characters or more: try openssl rand -hex 32.")
    return key


def _require(module: str, extra: str) -> None:
    if not find_spec(module):
        raise SystemExit(f"{module} is not installed. With nmrsite's environment active, run: {install_command(extra)}")
