"""Throw-away servers of the newest PostgreSQL that Debian's packages installed."""
import contextlib
import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

TOOLS = max(Path("/usr/lib/postgresql").glob("*/bin"), key=lambda tools: float(tools.parent.name),
            default=Path("/usr/lib/postgresql/bin"))
USER = "postgres" if os.geteuid() == 0 else None  # It refuses to run as root.
PASSWORD = secrets.token_hex(12)

# A test never loses power.
FOR_TESTS = ("fsync=off", "shared_buffers=32MB")


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def url_of(*servers: "Postgres", schema: str = "public") -> str:
    hosts = ",".join(f"127.0.0.1:{server.port}" for server in servers)
    return f"postgresql://ingot:{PASSWORD}@{hosts}/postgres?options=-csearch_path%3D{schema}"


class Postgres:
    """One server on loopback, whose files are in `home`."""

    def __init__(self, home: Path, settings: Sequence[str]) -> None:
        self.home = home
        self.settings = settings
        self.port = free_port()
        if USER:
            shutil.chown(home, USER)

    def tool(self, name: str, *arguments: str) -> str:
        return subprocess.run([str(TOOLS / name), *arguments], user=USER, cwd=self.home, check=True,
                              stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True).stdout

    def login(self) -> list[str]:
        return ["-h", str(self.home), "-p", str(self.port), "-U", "ingot"]

    def psql(self, *arguments: str) -> str:
        return self.tool("psql", *self.login(), "-d", "postgres", "-qAtX", "-v", "ON_ERROR_STOP=1",
                         *arguments)

    def sql(self, statement: str) -> str:
        return self.psql("-c", statement).strip()

    def configure(self, setting: str, value: str) -> None:
        self.psql("-c", f"ALTER SYSTEM SET {setting} = '{value}'", "-c", "SELECT pg_reload_conf()")

    def create(self) -> None:
        (self.home / "password").write_text(PASSWORD)
        self.tool("initdb", "-D", "data", "--locale=C", "-E", "UTF8", "--no-sync", "-U", "ingot",
                  "--auth-local=trust", "--auth-host=scram-sha-256", "--pwfile=password")

    def follow(self, primary: "Postgres") -> None:
        self.tool("pg_basebackup", *primary.login(), "-D", "data", "--write-recovery-conf",
                  "--checkpoint=fast", "--no-sync")

    def start(self) -> None:
        options = " ".join([f"-k {self.home} -h 127.0.0.1 -p {self.port}",
                            *(f"-c {setting}" for setting in self.settings)])
        self.tool("pg_ctl", "-D", "data", "-l", "log", "-w", "-o", options, "start")

    def crash(self) -> None:
        if (self.home / "data" / "postmaster.pid").exists():
            self.tool("pg_ctl", "-D", "data", "-m", "immediate", "stop")

    def promote(self) -> None:
        self.tool("pg_ctl", "-D", "data", "-w", "promote")


@contextlib.contextmanager
def running(settings: Sequence[str] = FOR_TESTS,
            standby_of: Postgres | None = None) -> Iterator[Postgres]:
    with tempfile.TemporaryDirectory() as home:
        server = Postgres(Path(home), settings)
        if standby_of:
            server.follow(standby_of)
        else:
            server.create()
        try:
            server.start()
            yield server
        finally:
            server.crash()
