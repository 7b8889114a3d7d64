"""Private PostgreSQL, Redis, RabbitMQ and nginx servers for tests and benchmarks.

    with PostgreSQL() as postgresql, Redis() as redis:
        variables = {"DATABASE_URL": postgresql.new_database(), "NMRSITE_BROKER_URL": redis.url}

Each has a temporary folder, a free loopback port and a random password. None touches a system service.
"""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from tests.sites import ROOT, eventually


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def program(name):
    """Debian keeps these servers off the PATH, or puts a wrapper there that runs the system's own."""
    folders = [*sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True), "/usr/lib/rabbitmq/bin", "/usr/sbin"]
    return shutil.which(name, path=os.pathsep.join([*map(str, folders), os.environ.get("PATH", "")]))


class Service:
    programs = ()
    modules = ()
    stop_signal = signal.SIGKILL

    @classmethod
    def lacks(cls):
        """What this machine needs before it can run the server, or nothing."""
        absent = [name for name in cls.programs if not program(name)]
        absent += [f"the Python package {name}" for name in cls.modules if not find_spec(name)]
        return f"needs {' and '.join(absent)}" if absent else ""

    def __enter__(self):
        if reason := self.lacks():
            raise RuntimeError(f"{type(self).__name__} {reason}")
        self.folder = Path(tempfile.mkdtemp(prefix=f"nmrsite-{type(self).__name__.lower()}-"))
        self.port, self.password, self.process = free_port(), secrets.token_hex(12), None
        self.user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
        self.variables = {"PATH": os.environ["PATH"], "HOME": str(self.folder), "LANG": "C.UTF-8"}
        try:
            if self.user:
                shutil.chown(self.folder, self.user)
            self.set_up()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *error):
        self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)

    def set_up(self):
        pass

    def spawn(self, name, *arguments):
        with (self.folder / "log").open("a") as log:
            return subprocess.Popen(
                [program(name), *map(str, arguments)],
                cwd=self.folder,
                env=self.variables,
                user=self.user,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def start(self, wait=True):
        """Also starts it again after `stop`, on the same port and files."""
        self.process = self.spawn(*self.command())
        if wait:
            eventually(self.is_up, 120)

    def is_up(self):
        assert self.process.poll() is None, (self.folder / "log").read_text()
        return self.answers()

    def answers(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port), 1):
            return True

    def send_signal(self, number):
        if self.process and self.process.poll() is None:
            os.killpg(self.process.pid, number)

    def stop(self):
        self.send_signal(signal.SIGCONT)
        self.send_signal(self.stop_signal)
        if self.process:
            self.process.wait(30)
            eventually(lambda: not self.answers())  # a child may hold the port a moment longer


class PostgreSQL(Service):
    programs = ("postgres", "initdb", "pg_isready")
    modules = ("psycopg",)
    stop_signal = signal.SIGQUIT  # at once, but its children and shared memory go with it

    def __init__(self, durable=False):
        """Only a benchmark needs `durable`: it makes each commit wait for the disk, as a real site's does."""
        self.durable = durable

    def set_up(self):
        (self.folder / "password").write_text(self.password)
        options = ["--username=nmrsite", "--pwfile=password", "--auth=scram-sha-256", "--encoding=UTF8", "--no-sync"]
        assert self.spawn("initdb", *options, "data").wait() == 0, (self.folder / "log").read_text()

    def command(self):
        fsync = f"--fsync={'on' if self.durable else 'off'}"
        return ["postgres", "-D", "data", "-h", "127.0.0.1", "-p", self.port, "-k", "", "-N", 200, fsync]

    def answers(self):
        return (
            self.spawn("pg_isready", "-h", "127.0.0.1", "-p", self.port, "-U", "nmrsite", "-d", "postgres").wait() == 0
        )

    def url(self, database="postgres"):
        return f"postgresql://nmrsite:{self.password}@127.0.0.1:{self.port}/{database}"

    def new_database(self):
        """The URL of an empty database."""
        import psycopg

        name = f"nmrsite_{secrets.token_hex(4)}"
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)


class Redis(Service):
    """Keeps nothing on disk, so stopping it loses every message."""

    programs = ("redis-server",)
    modules = ("celery", "redis")

    def command(self):
        return [
            "redis-server",
            "--bind",
            "127.0.0.1",
            "--port",
            self.port,
            "--save",
            "",
            "--requirepass",
            self.password,
        ]

    @property
    def url(self):
        return f"redis://:{self.password}@127.0.0.1:{self.port}/0"


class RabbitMQ(Service):
    programs = ("rabbitmq-server", "epmd")
    modules = ("celery",)
    port_mapper = None

    def set_up(self):
        (self.folder / "rabbitmq.conf").write_text(
            f"listeners.tcp.1 = 127.0.0.1:{self.port}\ndefault_user = nmrsite\ndefault_pass = {self.password}\n"
        )
        self.variables |= {
            "ERL_EPMD_ADDRESS": "127.0.0.1",
            "ERL_EPMD_PORT": str(free_port()),
            "RABBITMQ_DIST_PORT": str(free_port()),
            "RABBITMQ_NODENAME": "nmrsite@localhost",
            "RABBITMQ_CONF_ENV_FILE": str(self.folder / "rabbitmq-env.conf"),
            "RABBITMQ_CONFIG_FILE": str(self.folder / "rabbitmq.conf"),
            "RABBITMQ_ADVANCED_CONFIG_FILE": str(self.folder / "advanced.config"),
            "RABBITMQ_ENABLED_PLUGINS_FILE": str(self.folder / "plugins"),
            "RABBITMQ_MNESIA_BASE": str(self.folder / "data"),
            "RABBITMQ_LOG_BASE": str(self.folder),
            "RABBITMQ_LOGS": "-",
            # Loopback only, and no spinning while idle, which would take a core from the searches.
            "RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS": (
                "-kernel inet_dist_use_interface {127,0,0,1} +sbwt none +sbwtdcpu none +sbwtdio none"
            ),
        }
        # Erlang would otherwise start this itself, as a daemon that outlives the server.
        self.port_mapper = self.spawn("epmd")

    def command(self):
        return ["rabbitmq-server"]

    def __exit__(self, *error):
        super().__exit__()
        if self.port_mapper:
            self.port_mapper.kill()
            self.port_mapper.wait()

    @property
    def url(self):
        return f"amqp://nmrsite:{self.password}@127.0.0.1:{self.port}//"


class Nginx(Service):
    """deploy/nginx.conf in front of a local port, with a certificate of its own."""

    programs = ("nginx", "openssl")

    def __init__(self, site_port):
        self.site_port = site_port

    def set_up(self):
        names = ["-subj", "/CN=127.0.0.1", "-addext", "subjectAltName=IP:127.0.0.1"]
        files = ["-keyout", "privkey.pem", "-out", "fullchain.pem"]
        assert self.spawn("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", *names, *files).wait() == 0
        site = (ROOT / "deploy/nginx.conf").read_text()
        for shipped, ours in {
            "listen 80": f"listen 127.0.0.1:{free_port()}",
            "listen 443": f"listen 127.0.0.1:{self.port}",
            "web:8000": f"127.0.0.1:{self.site_port}",
            "/etc/nginx/tls": str(self.folder),
            "/var/log/nginx": str(self.folder),
        }.items():
            assert shipped in site
            site = site.replace(shipped, ours)
        folders = "".join(f"{use}_temp_path {use};" for use in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        (self.folder / "nginx.conf").write_text(f"pid pid; events {{}} http {{ access_log off; {folders}\n{site} }}")

    def command(self):
        return ["nginx", "-p", self.folder, "-c", "nginx.conf", "-e", "stderr", "-g", "daemon off;"]

    @property
    def url(self):
        return f"https://127.0.0.1:{self.port}"
