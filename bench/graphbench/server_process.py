"""A `graphhost serve` on loopback, and a client for it."""

import json
import os
import secrets
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPResponse
from pathlib import Path
from typing import IO, Any
from urllib.parse import urlsplit

from graphbench.graphhost import GraphhostFailedError
from graphbench.tools import Tools

CHUNK_BYTES = 1 << 20


class Client:
    """One connection, which is kept open."""

    def __init__(self, address: str, token: str) -> None:
        self.connection = HTTPConnection(address, blocksize=CHUNK_BYTES)
        self.headers = {"Authorization": f"Bearer {token}"}

    def open(self, method: str, path: str, body: str | IO[bytes] | None = None) -> HTTPResponse:
        self.connection.request(method, f"/api/v1/{path}", body, self.headers)
        response = self.connection.getresponse()
        if response.status >= 300:
            raise GraphhostFailedError(f"{method} {path}: {response.status} {response.read().decode()}")
        return response

    def call(self, method: str, path: str, body: str | IO[bytes] | None = None) -> dict[str, Any]:
        answer: dict[str, Any] = json.load(self.open(method, path, body))
        return answer

    def upload(self, path: str, file: Path) -> str:
        with file.open("rb") as body:
            return str(self.call("POST", path, body)["id"])

    def submit(self, request: dict[str, Any]) -> str:
        return str(self.call("POST", "jobs", json.dumps(request))["id"])

    def ended(self, job: str) -> dict[str, Any]:
        return self.call("GET", f"jobs/{job}?wait=1h")

    def result(self, job: str) -> HTTPResponse:
        return self.open("GET", f"jobs/{job}/result")

    def save(self, job: str, output: Path) -> None:
        response, room = self.result(job), memoryview(bytearray(CHUNK_BYTES))
        with output.open("wb", buffering=0) as file:
            while count := response.readinto(room):
                file.write(room[:count])


@dataclass(frozen=True)
class Served:
    """A running server."""

    pid: int
    address: str
    token: str

    def client(self) -> Client:
        return Client(self.address, self.token)

    def memory(self, field: str) -> dict[int, int]:
        """A field of `/proc/PID/status` in bytes, for the server and for each of its workers."""
        pids, found = [self.pid], {}
        # A thread or a worker can end while it is being read.
        for thread in Path(f"/proc/{self.pid}/task").iterdir():
            with suppress(OSError):
                pids += map(int, (thread / "children").read_text().split())
        for pid in pids:
            with suppress(OSError, IndexError):
                found[pid] = int(Path(f"/proc/{pid}/status").read_text().split(f"{field}:")[1].split()[0]) * 1024
        return found


@contextmanager
def serving(tools: Tools) -> Iterator[Served]:
    """With default settings, on a new folder."""
    data, token = tools.work / "server", secrets.token_hex()
    shutil.rmtree(data, ignore_errors=True)
    command: list[str | Path] = [tools.graphhost, "serve", "--listen", "127.0.0.1:0", "--data", data]
    environment = os.environ | {"GRAPHHOST_TOKEN": token}
    with (
        (tools.work / "server.log").open("w") as log,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, env=environment, text=True) as process,
    ):
        assert process.stdout is not None
        try:
            yield Served(process.pid, urlsplit(process.stdout.readline().split()[-1]).netloc, token)
        finally:
            process.kill()
    shutil.rmtree(data)
