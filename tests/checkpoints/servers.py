"""A PostgreSQL server, a pooler and a proxy that a test may stop: its own, on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from tenacity import retry, stop_after_delay, wait_fixed

from tests.runtime.desk import PATIENCE, sql

AS_USER = {"user": "postgres"} if os.geteuid() == 0 else {}  # neither program will run as root

POOLER = """
[databases]
* = host=127.0.0.1 port={server} user=postgres
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 3
server_round_robin = 1
"""


def program(name):
    folders = [*map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin"))), "/usr/sbin"]
    found = shutil.which(name) or shutil.which(name, path=os.pathsep.join(folders))
    return found or pytest.skip(f"{name} is not installed")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@retry(stop=stop_after_delay(PATIENCE), wait=wait_fixed(0.05), reraise=True)
def wait_until(url, condition):
    assert sql(url, f"SELECT {condition}") == [(True,)]


class Server:
    def __init__(self, folder):
        self.folder, self.port = Path(folder), free_port()
        self.url = f"postgresql://postgres@127.0.0.1:{self.port}"

    def run(self, name, *args):
        command = [program(name), "--pgdata", self.folder / "data", *args]
        subprocess.run(command, cwd=self.folder, check=True, stdout=subprocess.DEVNULL, **AS_USER)

    def start(self):
        options = f"-h 127.0.0.1 -p {self.port} -k {self.folder}"
        self.run("pg_ctl", "start", "--log", self.folder / "log", "-o", options)

    def crash(self):
        self.run("pg_ctl", "stop", "--mode", "immediate")

    def fence(self):
        """Refuse writes from now on, and keep the connections open."""
        sql(self.url, "ALTER SYSTEM SET default_transaction_read_only = on")
        sql(self.url, "SELECT pg_reload_conf()")
        wait_until(self.url, "current_setting('transaction_read_only')::boolean")

    def restart_as_standby(self):
        self.run("pg_ctl", "stop", "--mode", "fast")
        (self.folder / "data/standby.signal").touch()
        self.start()

    def catch_up_with(self, primary):
        sql(primary.url, "CHECKPOINT")  # Only what is on the primary's disk is sent.
        [(position,)] = sql(primary.url, "SELECT pg_current_wal_flush_lsn()")
        wait_until(self.url, f"pg_last_wal_replay_lsn() >= '{position}'")

    def promote(self):
        self.run("pg_ctl", "promote")

    @contextmanager
    def pooler(self):
        port, settings = free_port(), self.folder / "pgbouncer.ini"
        settings.write_text(POOLER.format(server=self.port, port=port))
        url = f"postgresql://postgres@127.0.0.1:{port}"
        with subprocess.Popen([program("pgbouncer"), "-q", settings], **AS_USER) as process:
            try:
                patiently = retry(stop=stop_after_delay(PATIENCE), wait=wait_fixed(0.05))
                patiently(sql)(f"{url}/postgres", "SELECT 1")
                yield url
            finally:
                process.terminate()


@contextmanager
def own_server(standby_of=None):
    program("initdb")
    # Not under pytest's folder, which only its owner may enter.
    with tempfile.TemporaryDirectory() as folder:
        if AS_USER:
            shutil.chown(folder, **AS_USER)
        server = Server(folder)
        if standby_of:
            server.run("pg_basebackup", "-d", standby_of.url, "-c", "fast", "-R", "-N")
        else:
            server.run("initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "-N")
        server.start()
        try:
            yield server
        finally:
            server.crash()


class Proxy:
    """Passes bytes to a server on loopback. A frozen connection stays open, and passes none."""

    def __init__(self, server_port):
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port, self._sockets, self._frozen = self._listener.getsockname()[1], [], set()
        threading.Thread(target=self._accept, args=[server_port], daemon=True).start()

    def freeze(self):
        self._frozen.update(self._sockets)

    def close(self):
        for each in (self._listener, *self._sockets):
            with each, suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)

    def _accept(self, server_port):
        with suppress(OSError):
            while True:
                client = self._listener.accept()[0]
                ends = [client, socket.create_connection(("127.0.0.1", server_port))]
                self._sockets += ends
                for way in (ends, ends[::-1]):
                    threading.Thread(target=self._relay, args=way, daemon=True).start()

    def _relay(self, source, sink):
        with suppress(OSError):
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := source.recv(2**16):
                if source not in self._frozen:
                    sink.sendall(data)
        # One end has hung up, and the other hears of it unless the connection is frozen.
        if source not in self._frozen:
            with suppress(OSError):
                sink.shutdown(socket.SHUT_RDWR)
