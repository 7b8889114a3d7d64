import signal
import socket
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError
from django.core.servers.basehttp import get_internal_wsgi_application
from django.db import connections
from gunicorn.app.base import BaseApplication

from nmr.preparing import prepare_home
from nmr.waiting import end_all_waits

HOST = "127.0.0.1"
SPARE_THREADS = 16  # which no waiting client can take


class WebServer(BaseApplication):  # type: ignore[misc]
    def __init__(self, listener: socket.socket) -> None:
        self.options = {
            "bind": f"fd://{listener.detach()}",
            "worker_class": "gthread",
            "workers": 1,
            "threads": settings.NMRSITE_MAX_WAITING + SPARE_THREADS,
            "graceful_timeout": 2,  # searches outlive a restart, so there is little to wait for
            # Ctrl-C reaches the web process from the terminal and again from gunicorn's master. The second signal would
            # break into its handling of the first, which can hang it or end it with a traceback.
            "post_worker_init": lambda worker: signal.signal(signal.SIGINT, lambda number, frame: None),
            "worker_int": lambda worker: end_all_waits(),
            "loglevel": "warning",
            "control_socket_disable": True,
        }
        super().__init__()

    def load_config(self) -> None:
        for name, value in self.options.items():
            self.cfg.set(name, value)

    def load(self) -> object:
        return get_internal_wsgi_application()


class Command(BaseCommand):
    help = "Sets up the home and runs the website, the scheduler and the search workers on this machine."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000, help="default: %(default)s; 0 takes any free port")
        parser.add_argument(
            "--workers", type=int, default=settings.NMRSITE_WORKERS, help="search processes (default: %(default)s)"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        if options["workers"] < 1:
            raise CommandError("--workers must be at least 1.")
        settings.NMRSITE_WORKERS = options["workers"]
        prepare_home()
        connections.close_all()  # a connection must not cross the fork into the web process
        listener = _listen(options["port"])
        self.stdout.write(_greeting(listener.getsockname()[1]))
        self.stdout.flush()
        WebServer(listener).run()


def _greeting(port: int) -> str:
    address = f"http://{HOST}:{port}/"
    place = f"waits for its HTTPS proxy at {address}" if settings.SECURE_SSL_REDIRECT else f"is at {address}"
    database = connections["default"]
    is_file = database.vendor == "sqlite"
    store = settings.NMRSITE_HOME if is_file else f"the PostgreSQL database {database.settings_dict['NAME']}"
    return f"nmrsite {place} (Ctrl-C stops it)\nIts data is in {store}"


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((HOST, port))
    except (OSError, OverflowError) as error:
        raise CommandError(f"Cannot listen on port {port}: {error}. Choose another with --port.") from error
