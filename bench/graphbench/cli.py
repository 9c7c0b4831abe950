"""The benchmark's command line."""

import argparse
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from graphbench import report
from graphbench.graphs import ALGORITHMS, DEFAULT_GRAPHS, graph_named
from graphbench.loading import FULL_SCALE, INPUTS, LOADING, Loading
from graphbench.plan import Plan
from graphbench.playground import PLAYGROUND, run_playground
from graphbench.pregel import PREGEL, PREGEL_SCALE, Pregel
from graphbench.race import Race
from graphbench.results import Results
from graphbench.server import SERVER, SERVER_SCALE, Server
from graphbench.stores import STORES, STORES_EDGES, Stores
from graphbench.targets import BUNDLED
from graphbench.tools import GRAPH_CRATE, PEERS, SPARK, TARGET, build_graph_crate, describe, install, say, use_threads


def parse_arguments() -> argparse.Namespace:
    files = [file.name for file in INPUTS]
    parser = argparse.ArgumentParser(
        prog="bench/run",
        description="Times graphhost beside its peers. A list flag with nothing after it selects nothing.",
        epilog="Exits with 1 if a run failed or two answers differ. A missed target is only reported.",
    )
    add = parser.add_argument
    graphs = [graph_named(name) for name in DEFAULT_GRAPHS]
    add("--graphs", nargs="*", type=graph_named, default=graphs, help=f"{', '.join(DEFAULT_GRAPHS)} or another kronN")
    add("--algorithms", nargs="*", choices=ALGORITHMS, default=ALGORITHMS)
    add("--peers", nargs="*", choices=(*PEERS, SPARK), default=(*PEERS, SPARK))
    add("--loading", nargs="*", choices=files, default=files, metavar="FILE", help=", ".join(files))
    add("--loading-scale", type=int, default=FULL_SCALE, help="smaller files for a trial, which judges no target")
    add("--pregel", action=argparse.BooleanOptionalAction, help="run only the plain Pregel part, or all but it")
    add("--pregel-scale", type=int, default=PREGEL_SCALE, help="a smaller graph for a trial, which judges no target")
    add("--server", action=argparse.BooleanOptionalAction, help="run only the server's part, or all but it")
    add("--server-scale", type=int, default=SERVER_SCALE, help="a smaller graph for a trial, which judges no target")
    add("--playground", action=argparse.BooleanOptionalAction, help="run only the playground's part, or all but it")
    add("--stores", action=argparse.BooleanOptionalAction, help="run only the databases' part, or all but it")
    add("--stores-edges", type=int, default=STORES_EDGES, help="a smaller table for a trial, which judges no target")
    add("--rounds", type=int, default=3, help="with 0, only install the peers and generate the graphs")
    add("--threads", type=int, default=len(os.sched_getaffinity(0)))
    add("--patient", action="store_true", help="let every peer finish every round, which takes hours")
    add("--graphhost", type=Path, help="the binary to time, in place of a fresh build")
    add("--work", type=Path, default=TARGET / "bench", help="for the peers and 7 GB of graphs, kept between runs")
    add("--report", type=Path, help="the folder for results.md and results.json; by default that of --work")
    return parser.parse_args()


@contextmanager
def clocked(results: Results, name: str) -> Iterator[None]:
    start = time.monotonic()
    yield
    results.minutes[name] = (time.monotonic() - start) / 60


def main() -> int:
    arguments = parse_arguments()
    work = arguments.work.resolve()
    folder = arguments.report or work
    for needed in (work, folder):
        needed.mkdir(parents=True, exist_ok=True)
    tools = install(work, arguments.graphhost)
    switched = {part: getattr(arguments, part) for part in (PREGEL, SERVER, PLAYGROUND, STORES)}
    asked = {BUNDLED: arguments.graphs, LOADING: arguments.loading} | {
        part: on is None for part, on in switched.items()
    }
    parts = [part for part, on in switched.items() if on] or [part for part, wanted in asked.items() if wanted]
    plan = Plan(arguments.algorithms, arguments.peers, arguments.rounds, arguments.patient)
    if BUNDLED in parts and GRAPH_CRATE in plan.peers:
        build_graph_crate(tools)
    use_threads(arguments.threads)
    scales = {f"{part} scale": str(getattr(arguments, f"{part}_scale")) for part in (LOADING, PREGEL, SERVER)}
    results = Results(describe(tools) | scales | {"stores edges": str(arguments.stores_edges)}, parts)
    start = time.monotonic()

    def save() -> None:
        report.save(results, folder)

    # This part comes first, so that a missing tool shows at once.
    if PREGEL in parts:
        with clocked(results, PREGEL):
            Pregel(tools, plan, arguments.pregel_scale, results, save).run()
    for graph in arguments.graphs if BUNDLED in parts else []:
        with clocked(results, graph.name):
            graph.file(tools, weighted="sssp" in graph.algorithms and "sssp" in plan.algorithms)
            graph.file(tools)
            # Writing fresh files back to disk would compete with the first runs.
            os.sync()
            Race(tools, plan, graph, results, save).run()
    if LOADING in parts:
        inputs = [file for file in INPUTS if file.name in arguments.loading]
        with clocked(results, LOADING):
            Loading(tools, arguments.loading_scale, results, save).run(inputs, plan.peers, plan.rounds)
    if SERVER in parts:
        with clocked(results, SERVER):
            Server(tools, arguments.server_scale, plan.rounds, results, save).run()
    if PLAYGROUND in parts:
        with clocked(results, PLAYGROUND):
            run_playground(tools, plan.rounds, results, save)
    if STORES in parts:
        with clocked(results, STORES):
            Stores(tools, arguments.stores_edges, plan.rounds, results, save).run()

    print(report.save(results, folder), end="")
    say(f"Saved in {folder} after {(time.monotonic() - start) / 60:.1f} minutes.")
    return 1 if results.failures else 0
