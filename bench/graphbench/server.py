"""Times the server: what it adds to a job, how many it takes, how it answers under load, and its memory."""

import filecmp
import os
import random
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from graphbench.graphhost import GraphhostFailedError, run_graphhost
from graphbench.graphs import PAGERANK_ITERATIONS, Graph, graph_named
from graphbench.results import Results, Sample
from graphbench.server_process import Client, Served, serving
from graphbench.tools import GRAPHHOST, ROOT, Tools, build_guest, output_of, say, warm

SERVER = "server"
SERVER_SCALE = 22
COMMAND_LINE = "command line"
THROUGHPUT, STATUS, UPLOAD, SOAK = "throughput", "status", "upload", "soak"
CLIENTS = 8
SMALL_JOBS = 3000
MIXED_JOBS = 10_000
# What a job is asked to do wrong, and the words that its error must have.
FAULTS = {
    "panic": "marbles",
    "send": "range",
    "recurse": "stack",
    "loop": "deadline",
    "leak": "memory",
    "snowball": "memory",
}


class Server:
    """The server's part of the benchmark."""

    def __init__(self, tools: Tools, scale: int, rounds: int, results: Results, save: Callable[[], None]) -> None:
        self.tools, self.rounds, self.results, self.save = tools, rounds, results, save
        self.tiny, self.middling, self.large = map(graph_named, ("tiny", f"kron{scale - 4}", f"kron{scale}"))

    def run(self) -> None:
        for graph in (self.tiny, self.middling, self.large):
            graph.file(self.tools)
        for part in (self.small_jobs, self.stored_graphs, self.mixed_jobs) if self.rounds else ():
            try:
                with serving(self.tools) as server:
                    part(server)
            except GraphhostFailedError as error:
                self.results.failures.append(f"{SERVER}: {error}")
            self.save()

    def record(self, task: str, sample: Sample, tool: str = GRAPHHOST) -> None:
        self.results.entry(SERVER, task, tool).samples.append(sample)
        say(f"{SERVER} {task}, {tool}: " + ", ".join(f"{name} {value:.4g}" for name, value in sample.items()))

    def store(self, server: Served, graph: Graph) -> str:
        return server.client().upload("graphs?name=edges.txt&undirected=true", graph.file(self.tools))

    def stored_graphs(self, server: Served) -> None:
        stored = self.upload(server)
        for graph in (self.tiny, self.middling):
            self.compare(server, graph, self.store(server, graph))
        self.compare(server, self.large, stored)
        self.status(server, stored)

    def upload(self, server: Served) -> str:
        """The peaks of all the server's processes are added up, less what they held before."""
        file, before = self.large.file(self.tools), server.memory("VmRSS")
        warm(file)
        peaks: dict[int, int] = {}
        with ThreadPoolExecutor() as pool:
            start, stored = time.perf_counter(), pool.submit(self.store, server, self.large)
            while not stored.done():
                peaks |= server.memory("VmHWM")
                time.sleep(0.01)
        growth = sum(peak - before.get(pid, 0) for pid, peak in peaks.items())
        self.record(UPLOAD, {"total": time.perf_counter() - start, "peak": growth, "bytes": file.stat().st_size})
        arguments = ["pagerank", "--undirected", "-p", "iterations=1"]
        self.record(UPLOAD, run_graphhost(self.tools, file, arguments, self.tools.work / "local.csv"), COMMAND_LINE)
        return stored.result()

    def compare(self, server: Served, graph: Graph, stored: str) -> None:
        ghg, local, remote = (self.tools.work / name for name in ("stored.ghg", "local.csv", "remote.csv"))
        output_of([self.tools.graphhost, "convert", "-q", "--undirected", "-i", graph.file(self.tools), "-o", ghg])
        os.sync()
        jobs = {"pagerank": {"iterations": PAGERANK_ITERATIONS}, "bfs": {"source": graph.source(self.tools)}, "wcc": {}}
        for algorithm, params in jobs.items():
            task, flags = f"{graph.name} {algorithm}", [f"-p{name}={value}" for name, value in params.items()]
            for _ in range(3 * self.rounds):
                self.record(task, run_graphhost(self.tools, ghg, [algorithm, *flags], local), COMMAND_LINE)
                warm(ghg)
                self.record(
                    task,
                    timed_job(server.client(), {"algorithm": algorithm, "graph": stored, "params": params}, remote),
                )
                if not filecmp.cmp(local, remote, shallow=False):
                    raise GraphhostFailedError(f"{task}: the result is not the command line's")
        ghg.unlink()

    def status(self, server: Served, stored: str) -> None:
        client, waits = server.client(), []
        job = client.submit({"algorithm": "pagerank", "graph": stored, "params": {"iterations": 100_000}})
        while client.call("GET", f"jobs/{job}")["progress"] is None:
            time.sleep(0.05)
        for _ in range(2000):
            time.sleep(0.004)
            start = time.perf_counter()
            state = client.call("GET", f"jobs/{job}")["state"]
            waits.append(time.perf_counter() - start)
        start = time.perf_counter()
        if (state, client.call("POST", f"jobs/{job}/cancel")["state"]) != ("running", "cancelled"):
            raise GraphhostFailedError("the large job did not run throughout, or was not cancelled")
        cancel = time.perf_counter() - start
        self.record(
            STATUS,
            {"median": statistics.median(waits), "p99": statistics.quantiles(waits, n=100)[-1], "cancel": cancel},
        )

    def small_jobs(self, server: Served) -> None:
        request = {"algorithm": "pagerank", "graph": self.store(server, self.tiny)}
        expected = output_of(
            [self.tools.graphhost, "run", "pagerank", "-q", "--undirected", "-i", self.tiny.file(self.tools)]
        )

        def one(client: Client) -> None:
            job = client.submit(request)
            client.ended(job)
            if client.result(job).read().decode() != expected:
                raise GraphhostFailedError("a small job's result is not the command line's")

        for _ in range(self.rounds):
            many, alone = in_parallel(server, CLIENTS, SMALL_JOBS, one), in_parallel(server, 1, SMALL_JOBS // 4, one)
            self.record(THROUGHPUT, {"many": SMALL_JOBS / many, "alone": SMALL_JOBS // 4 / alone})

    def mixed_jobs(self, server: Served) -> None:
        """Half of the jobs misbehave or are cancelled. All are looked at again in the end."""
        component = build_guest(self.tools, ROOT / "tests/guests/unruly")
        request = {
            "algorithm": server.client().upload("algorithms", Path(component)),
            "graph": self.store(server, self.tiny),
        }
        expected = output_of(
            [self.tools.graphhost, "run", component, "-q", "--undirected", "-i", self.tiny.file(self.tools)]
        )
        kinds = iter(random.Random(1).choices([*FAULTS, "cancel", "good"], [1] * 7 + [7], k=MIXED_JOBS))
        jobs: list[tuple[str, str]] = []

        def one(client: Client) -> None:
            kind = next(kinds)
            fault = {"good": {}, "cancel": {"params": {"fault": "loop"}, "call_timeout": "1h"}}.get(kind)
            patience = "10ms" if kind == "loop" else "1m"
            limited = {"params": {"fault": kind}, "memory": "24MiB", "call_timeout": patience}
            job = client.submit(request | (limited if fault is None else fault))
            client.call("POST", f"jobs/{job}/cancel") if kind == "cancel" else client.ended(job)
            jobs.append((job, kind))

        held, seconds = [], 0.0
        for _ in range(10):
            seconds += in_parallel(server, CLIENTS, MIXED_JOBS // 10, one)
            held.append(server.memory("VmRSS"))
        client = server.client()

        def is_right(job: str, kind: str) -> bool:
            found = client.ended(job)
            if kind == "good":
                return found["state"] == "succeeded" and client.result(job).read().decode() == expected
            return found["state"] == "cancelled" if kind == "cancel" else FAULTS[kind] in (found["error"] or "")

        own, all_together = [each[server.pid] for each in held], [sum(each.values()) for each in held]
        self.record(
            SOAK,
            {"total": seconds, "lost": MIXED_JOBS - sum(is_right(*job) for job in jobs)}
            | {"early": own[1], "late": own[-1], "all early": all_together[1], "all late": all_together[-1]},
        )


def timed_job(client: Client, request: dict[str, Any], output: Path) -> Sample:
    output.unlink(missing_ok=True)
    start = time.perf_counter()
    job = client.submit(request)
    client.ended(job)
    ended = time.perf_counter()
    client.save(job, output)
    sample = {"total": time.perf_counter() - start, "ended": ended - start}
    client.open("DELETE", f"jobs/{job}")
    return sample


def in_parallel(server: Served, clients: int, count: int, work: Callable[[Client], None]) -> float:
    """The seconds that so many clients take for so many pieces of work."""

    def share(first: int) -> None:
        client = server.client()
        for _ in range(first, count, clients):
            work(client)

    start = time.perf_counter()
    with ThreadPoolExecutor(clients) as pool:
        list(pool.map(share, range(clients)))
    return time.perf_counter() - start
