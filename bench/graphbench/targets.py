"""The speeds that graphhost sets out to reach, and whether it did."""

import statistics
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from graphbench.databases import MONGODB, POSTGRES, REDIS
from graphbench.graphs import ALGORITHMS
from graphbench.loading import FULL_SCALE, INPUTS, LARGE_GHG, LARGE_TEXT, LOADING
from graphbench.playground import FIRST_LOAD, GRAPHOLOGY, MILLION, PLAYGROUND, WIKI_VOTE
from graphbench.pregel import CHECKPOINT, MEMORY, NO_SANDBOX, PAYLOAD_BYTES, PLAIN_LOOP, PREGEL, PREGEL_SCALE, SUPERSTEP
from graphbench.results import Results, Series
from graphbench.server import COMMAND_LINE, SERVER, SERVER_SCALE, SOAK, STATUS, THROUGHPUT, UPLOAD
from graphbench.stores import FILE, PSQL, PYTHON, STORES, STORES_EDGES, WRITE_BACK
from graphbench.tools import GRAPH_CRATE, GRAPHHOST, IGRAPH, NETWORKIT, SPARK

BUNDLED = "algorithms"
LARGE = "kron22"

# The graph, the algorithm, the peer, and the least ratio of its compute time to graphhost's.
COMPUTE_TARGETS = (
    (LARGE, "pagerank", GRAPH_CRATE, 1.2),
    (LARGE, "wcc", GRAPH_CRATE, 1.3),
    (LARGE, "triangles", GRAPH_CRATE, 3),
    (LARGE, "sssp", GRAPH_CRATE, 1),
    (LARGE, "bfs", NETWORKIT, 40),
    (LARGE, "lcc", NETWORKIT, 3),
    ("grid", "bfs", NETWORKIT, 1),
    ("grid", "sssp", NETWORKIT, 2.5),
    ("grid", "wcc", GRAPH_CRATE, 1 / 12),
)


@dataclass(frozen=True)
class Verdict:
    """One target. `measured` is `None` if the runs that decide it were not all made."""

    target: str
    measured: float | None
    bound: float
    unit: str
    at_least: bool

    @property
    def outcome(self) -> str:
        if self.measured is None:
            return "not measured"
        met = self.measured >= self.bound if self.at_least else self.measured <= self.bound
        return "met" if met else "MISSED"


def decides_a_target(series: Series) -> bool:
    return any((series.graph, series.task, series.tool) == target[:3] for target in COMPUTE_TARGETS)


def ratio(above: float | None, below: float | None, scale: float = 1) -> float | None:
    return scale * above / below if above is not None and below else None


def worst(figures: list[float | None]) -> float | None:
    return None if None in figures else max(figure for figure in figures if figure is not None)


def lead_of(results: Results, graph: str, task: str, metric: str, peer: str | None = None) -> float | None:
    return ratio(results.figure(graph, task, metric, peer), results.figure(graph, task, metric, GRAPHHOST))


def verdicts(results: Results) -> Iterator[Verdict]:
    """A trial on smaller files judges nothing."""
    if BUNDLED in results.parts:
        yield from algorithm_verdicts(results)
    if LOADING in results.parts and results.setting["loading scale"] == str(FULL_SCALE):
        yield from loading_verdicts(results)
    if PREGEL in results.parts and results.setting["pregel scale"] == str(PREGEL_SCALE):
        yield from pregel_verdicts(results)
    if SERVER in results.parts and results.setting["server scale"] == str(SERVER_SCALE):
        yield from server_verdicts(results)
    if PLAYGROUND in results.parts:
        yield from playground_verdicts(results)
    if STORES in results.parts and results.setting["stores edges"] == str(STORES_EDGES):
        yield from store_verdicts(results)


def algorithm_verdicts(results: Results) -> Iterator[Verdict]:
    ours, lead = partial(results.figure, tool=GRAPHHOST), partial(lead_of, results)
    leads = [lead(LARGE, algorithm, "total") for algorithm in ALGORITHMS]
    for algorithm, found in zip(ALGORITHMS, leads, strict=True):
        fastest = results.best(LARGE, algorithm, "total")
        rival = f"the fastest peer ({fastest.tool})" if fastest else "the fastest peer"
        yield Verdict(f"{LARGE} {algorithm}, file to result, against {rival}", found, 1, "x", True)
    mean = None if None in leads else statistics.geometric_mean(filter(None, leads))
    yield Verdict(f"{LARGE}, file to result, geometric mean of those", mean, 2, "x", True)

    for graph, algorithm, peer, bound in COMPUTE_TARGETS:
        found = lead(graph, algorithm, "compute", peer)
        yield Verdict(f"{graph} {algorithm}, compute, against {peer}", found, bound, "x", True)

    for algorithm in (algorithm for algorithm in ALGORITHMS if algorithm != "sssp"):
        per_edge = ratio(ours(LARGE, algorithm, "peak"), ours(LARGE, algorithm, "edges"))
        yield Verdict(f"{LARGE} {algorithm}, peak memory per edge", per_edge, 16, " bytes", False)

    yield Verdict("path wcc, supersteps", ours("path", "wcc", "supersteps"), 100, "", False)
    per_superstep = ratio(ours("path", "bfs", "compute"), ours("path", "bfs", "supersteps"), 1e6)
    yield Verdict("path bfs, time per superstep", per_superstep, 1.5, " µs", False)
    slowest = worst([ours("tiny", algorithm, "total") for algorithm in ALGORITHMS])
    yield Verdict("100 edges, start to finish, slowest algorithm", ratio(slowest, 1e-3), 30, " ms", False)


def loading_verdicts(results: Results) -> Iterator[Verdict]:
    ours, lead = partial(results.figure, tool=GRAPHHOST), partial(lead_of, results)
    for file in INPUTS:
        if file.rival:
            peer = file.rival[0]
            found = lead(LOADING, file.name, "load", peer)
            yield Verdict(f"loading {file.name}, against {peer}", found, 3 if peer == IGRAPH else 1, "x", True)
    share = ratio(ours(LOADING, LARGE_TEXT, "write"), ours(LOADING, LARGE_TEXT, "total"), 100)
    yield Verdict(f"writing the ranks of {LARGE_TEXT}, share of the run", share, 10, "%", False)
    yield Verdict(f"{LARGE_GHG}, ready to compute", ours(LOADING, LARGE_GHG, "load"), 0.3, " s", False)


def pregel_verdicts(results: Results) -> Iterator[Verdict]:
    ours = partial(results.figure, PREGEL, tool=GRAPHHOST)
    for tool, bound in ((NO_SANDBOX, 1.5), (PLAIN_LOOP, 4)):
        slower = ratio(1, lead_of(results, PREGEL, SUPERSTEP, "compute", tool))
        yield Verdict(f"plain Pregel, time against {tool}", slower, bound, "x", False)
    yield Verdict(
        "plain Pregel, lead over GraphX", lead_of(results, PREGEL, SUPERSTEP, "compute", SPARK), 10, "x", True
    )
    per_message = ours(MEMORY, "once")
    yield Verdict(f"memory per message of {PAYLOAD_BYTES} bytes", per_message, PAYLOAD_BYTES + 4, " bytes", False)
    cost = ratio(ours(CHECKPOINT, "seconds"), ours(CHECKPOINT, "bare"))
    yield Verdict("a checkpoint, time against writing its bytes", cost, 2, "x", False)


def compared_jobs(results: Results) -> list[str]:
    return [series.task for series in results.series if series.graph == SERVER and series.values("ended")]


def server_verdicts(results: Results) -> Iterator[Verdict]:
    ours = partial(results.figure, SERVER, tool=GRAPHHOST)
    for task in compared_jobs(results):
        local = results.figure(SERVER, task, "total", COMMAND_LINE) or 0
        allowed = 1e3 * max(1.1 * local, local + 0.01)
        yield Verdict(
            f"server, {task}, from request to saved CSV", ratio(ours(task, "total"), 1e-3), allowed, " ms", False
        )
    yield Verdict("server, small jobs", ours(THROUGHPUT, "many"), 200, " a second", True)
    yield Verdict(
        "server, status beside a large job, 99th percentile", ratio(ours(STATUS, "p99"), 1e-3), 20, " ms", False
    )
    yield Verdict("server, cancelling that job", ratio(ours(STATUS, "cancel"), 1e-3), 1000, " ms", False)
    memory = ratio(ours(UPLOAD, "peak"), results.figure(SERVER, UPLOAD, "peak", COMMAND_LINE))
    yield Verdict("server, memory of an upload against the command line's", memory, 1, "x", False)
    growth = ratio(ours(SOAK, "late"), ours(SOAK, "early"))
    yield Verdict("server, memory after 10,000 mixed jobs against that after 2,000", growth, 1.1, "x", False)
    yield Verdict("server, mixed jobs that were lost or wrong", ours(SOAK, "lost"), 0, "", False)


def playground_verdicts(results: Results) -> Iterator[Verdict]:
    ours = partial(results.figure, PLAYGROUND, tool=GRAPHHOST)
    yield Verdict("playground, first load, compressed", ratio(ours(FIRST_LOAD, "bytes"), 1e6), 1.5, " MB", False)
    yield Verdict(f"playground, {WIKI_VOTE}, from drop to table", ours(WIKI_VOTE, "total"), 0.5, " s", False)
    lead = lead_of(results, PLAYGROUND, WIKI_VOTE, "compute", GRAPHOLOGY)
    yield Verdict(f"playground, {WIKI_VOTE}, compute, against {GRAPHOLOGY}", lead, 2, "x", True)
    freezes = [freeze for series in results.of(PLAYGROUND, MILLION) for freeze in series.values("freeze")]
    yield Verdict(f"playground, {MILLION}, longest freeze", ratio(max(freezes, default=None), 1e-3), 100, " ms", False)


def store_verdicts(results: Results) -> Iterator[Verdict]:
    ours = partial(results.figure, STORES, tool=GRAPHHOST)
    for task, bound in ((POSTGRES, 1.3), (WRITE_BACK, 1.5)):
        time = ratio(ours(task, "total"), results.figure(STORES, task, "total", PSQL))
        yield Verdict(f"{task}, time over that of psql", time, bound, "x", False)
    for kind in (MONGODB, REDIS):
        yield Verdict(f"{kind}, load, against Python", lead_of(results, STORES, kind, "load", PYTHON), 3, "x", True)
    for kind in (POSTGRES, MONGODB, REDIS):
        yield Verdict(f"{kind}, memory over a file's", ratio(ours(kind, "peak"), ours(FILE, "peak")), 1.5, "x", False)
