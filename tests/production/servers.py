"""PostgreSQL and Redis of a test's own, on loopback, to be stopped and started at will."""

import os
import secrets
import signal
import socket
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psycopg
import redis

from tests.needs import program
from tests.service.fixtures import until


def free_port():
    """Below the range of outgoing connections, which could take it while its server is down."""
    while True:
        port = 20_000 + secrets.randbelow(10_000)
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port


class Server:
    crash_signal = signal.SIGTERM

    def __init__(self, folder):
        self.folder, self.port, self.process = folder, free_port(), None
        self.password = secrets.token_hex(12)

    def start(self):
        if self.process is None:
            self.process = self._spawn(*self._command())
            until(self._is_up, f"the start of {type(self).__name__}")

    def crash(self):
        """Stop it without the chance to save or finish anything."""
        if self.process:
            self.process.send_signal(self.crash_signal)
            self.process.wait()
            self.process = None

    def _spawn(self, name, *arguments, **options):
        with (self.folder / "log").open("ab") as log:
            command = [program(name), *map(str, arguments)]
            return subprocess.Popen(command, cwd=self.folder, stdout=log, stderr=log, **options)

    def _is_up(self):
        assert self.process.poll() is None, (self.folder / "log").read_text("utf-8")
        with suppress(psycopg.OperationalError, redis.ConnectionError), self.connect() as client:
            return not isinstance(client, redis.Redis) or client.ping()
        return False


class PostgreSQL(Server):
    def __init__(self, folder):
        super().__init__(folder)
        self.crash_signal = signal.SIGQUIT
        self._user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
        if self._user:
            folder.chmod(0o777)
        options = "--username=wythe --auth=trust --encoding=UTF8 --no-locale --no-sync"
        made = self._spawn("initdb", *options.split(), "data")
        assert made.wait() == 0, (folder / "log").read_text("utf-8")

    def url(self, database):
        return f"postgresql://wythe:{self.password}@127.0.0.1:{self.port}/{database}"

    def connect(self):
        return psycopg.connect(self.url("postgres"), autocommit=True)

    def new_database(self):
        self.start()
        name = f"test_{secrets.token_hex(6)}"
        with self.connect() as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def _command(self):
        return "postgres", "-D", "data", "-h", "127.0.0.1", "-p", self.port, "-k", ""

    def _spawn(self, *command):
        return super()._spawn(*command, user=self._user)


class Redis(Server):
    """It keeps nothing on disk, which is the worst that Wythe must bear."""

    def __init__(self, folder):
        super().__init__(folder)
        self.options = ["--save", "", "--requirepass", self.password]

    @property
    def url(self):
        return f"redis://:{self.password}@127.0.0.1:{self.port}/0"

    def connect(self):
        return redis.Redis.from_url(self.url)

    def flush(self):
        with self.connect() as client:
            client.flushall()

    def _command(self):
        return "redis-server", *self.options, "--bind", "127.0.0.1", "--port", self.port


@contextmanager
def started(kind):
    with TemporaryDirectory() as folder:
        server = kind(Path(folder))
        try:
            server.start()
            yield server
        finally:
            server.crash()
