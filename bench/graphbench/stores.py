"""Times reading from databases and writing back, beside their own clients."""

import filecmp
import json
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from graphbench.databases import MONGODB, POSTGRES, REDIS, database, program
from graphbench.graphhost import run_graphhost
from graphbench.graphs import PAGERANK_ITERATIONS
from graphbench.results import Results, Sample
from graphbench.tools import GRAPHHOST, Tools, output_of, say

STORES = "stores"
STORES_EDGES = 10_000_000
FILE, WRITE_BACK = "file", "postgres, writing back"
PSQL, PYTHON = "psql", "python"
PAGERANK = ["pagerank", "--quiet", "-p", f"iterations={PAGERANK_ITERATIONS}"]


def seconds_of(command: Sequence[str | Path]) -> Sample:
    start = time.perf_counter()
    output_of(command)
    return {"total": time.perf_counter() - start}


class Stores:
    """The stores' part of the benchmark."""

    def __init__(self, tools: Tools, edges: int, rounds: int, results: Results, save: Callable[[], None]) -> None:
        self.tools, self.edges, self.rounds, self.results, self.save = tools, edges, rounds, results, save
        self.file, self.expected, self.output = (
            tools.work / f"stores-{name}.csv" for name in ("edges", "ranks", "out")
        )

    def run(self) -> None:
        size = ["--vertices", str(self.edges // 10), "--edges", str(self.edges)]
        output_of([self.tools.graphhost, "generate", "uniform", *size, "--output", self.file])
        for _ in range(self.rounds):
            self.record(FILE, GRAPHHOST, run_graphhost(self.tools, self.file, PAGERANK, self.expected))
        for kind in (POSTGRES, MONGODB, REDIS) if self.rounds else ():
            with database(kind) as url:
                self.postgres(url) if kind == POSTGRES else self.beside_python(kind, url)
            self.save()

    def record(self, task: str, tool: str, sample: Sample) -> None:
        self.results.entry(STORES, task, tool).samples.append(sample)
        say(f"{STORES} {task}, {tool}: " + ", ".join(f"{name} {value:.4g}" for name, value in sample.items()))

    def read(self, kind: str, url: str) -> None:
        self.record(kind, GRAPHHOST, run_graphhost(self.tools, f"{url}?table=edges", PAGERANK, self.output))
        if not filecmp.cmp(self.output, self.expected, shallow=False):
            self.results.failures.append(f"{STORES}: {kind} gives other ranks than the file")

    def postgres(self, url: str) -> None:
        def psql(*commands: str) -> Sample:
            flags = [flag for command in commands for flag in ("-c", command)]
            return seconds_of([program("psql"), "-Xq", "-v", "ON_ERROR_STOP=1", *flags, url])

        table = "CREATE TABLE edges (source bigint, target bigint)"
        psql(table, f"\\copy edges FROM '{self.file}' CSV HEADER", "VACUUM ANALYZE edges", "CHECKPOINT")
        for _ in range(self.rounds):
            self.record(POSTGRES, PSQL, psql("\\copy edges TO '/dev/null'"))
            self.read(POSTGRES, url)
        for _ in range(self.rounds):
            psql("DROP TABLE IF EXISTS ranks, copied", "CREATE TABLE copied (id bigint, rank float8)", "CHECKPOINT")
            self.record(WRITE_BACK, PSQL, psql(f"\\copy copied FROM '{self.expected}' CSV HEADER"))
            sample = run_graphhost(self.tools, self.file, PAGERANK, f"{url}?table=ranks")
            # All that follows the last superstep, which takes in the commit.
            self.record(WRITE_BACK, GRAPHHOST, {"total": sample["total"] - sample["load"] - sample["compute"]})

    def beside_python(self, kind: str, url: str) -> None:
        output_of([self.tools.graphhost, "convert", "--quiet", "--input", self.file, "--output", f"{url}?table=edges"])
        for _ in range(self.rounds):
            self.read(kind, url)
        found = json.loads(output_of([*self.tools.python("database_peer"), url]))
        self.record(kind, PYTHON, found)
        if found["edges"] != self.edges:
            self.results.failures.append(f"{STORES}: the Python client of {kind} read {found['edges']} edges")
