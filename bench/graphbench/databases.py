"""Database servers on loopback, each with one table of edges."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from graphbench.tools import TARGET

POSTGRES, MONGODB, REDIS = "postgres", "mongodb", "redis"
NOBODY = 65534


def program(name: str) -> str:
    folders = [*map(str, Path("/usr/lib/postgresql").glob("*/bin")), os.environ["PATH"], str(TARGET / "services/bin")]
    found = shutil.which(name, path=os.pathsep.join(folders))
    if found is None:
        raise SystemExit(f"{name} is not installed; .ci/run installs it, and --no-stores does without")
    return found


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def database(kind: str) -> Iterator[str]:
    """A new server with its default settings. It gives the URL of a database."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    # PostgreSQL does not start as root.
    user = NOBODY if kind == POSTGRES and os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder:
        if user:
            os.chown(folder, user, -1)
        if kind == POSTGRES:
            initdb = [program("initdb"), "-D", "data", "-U", "bench", "--auth", "trust", "-E", "UTF8"]
            subprocess.run(initdb, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)
        name, flags, url = {
            POSTGRES: ("postgres", f"-D data -h 127.0.0.1 -p {port} -k .", "postgres://bench@{}/postgres"),
            MONGODB: ("mongod", f"--dbpath . --bind_ip 127.0.0.1 --port {port}", "mongodb://{}/bench"),
            REDIS: ("redis-server", f"--bind 127.0.0.1 --port {port} --save 1000000 1", "redis://{}/0"),
        }[kind]
        quiet = subprocess.DEVNULL
        with subprocess.Popen(
            [program(name), *flags.split()], cwd=folder, user=user, stdout=quiet, stderr=quiet
        ) as server:
            try:
                while not is_listening(port):
                    if server.poll() is not None:
                        raise SystemExit(f"{name} did not start")
                    time.sleep(0.1)
                time.sleep(1)
                yield url.format(f"127.0.0.1:{port}")
            finally:
                server.send_signal(signal.SIGQUIT if kind == POSTGRES else signal.SIGKILL)
