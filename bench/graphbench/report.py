"""The results as Markdown and JSON."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from pathlib import Path

from graphbench.loading import LOADING
from graphbench.playground import PLAYGROUND
from graphbench.pregel import CHECKPOINT, MEMORY, PREGEL, SUPERSTEP
from graphbench.results import Results, Series
from graphbench.server import COMMAND_LINE, SERVER, SOAK, STATUS, THROUGHPUT, UPLOAD
from graphbench.stores import STORES
from graphbench.targets import compared_jobs, ratio, verdicts
from graphbench.tools import GRAPHHOST, PEERS


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def spread(series: Series | None, metric: str) -> str:
    """The median, then the least and the most."""
    median = series.median(metric) if series else None
    if series is None or median is None:
        return ""
    values = series.values(metric)
    return number(median) + (f" ({number(min(values))} to {number(max(values))})" if len(values) > 1 else "")


def table(headings: list[str], rows: Iterable[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [headings, ["---"] * len(headings), *rows])


def tasks_of(results: Results, graph: str) -> list[str]:
    return list(dict.fromkeys(series.task for series in results.series if series.graph == graph))


def algorithm_rows(results: Results, graph: str, task: str) -> Iterator[list[str]]:
    """One row a tool. Each figure is that of the tool's best route for it."""
    for tool in (GRAPHHOST, *PEERS):
        routes = [series for series in results.of(graph, task) if series.tool == tool]
        if not routes:
            continue
        row = [task, tool]
        for metric in ("total", "compute"):
            lead = ratio(results.figure(graph, task, metric, tool), results.figure(graph, task, metric, GRAPHHOST))
            bounds = [series.cut_off[metric] for series in routes if metric in series.cut_off]
            bound = f"> {number(min(bounds))}" if bounds else ""
            row.append(spread(results.best(graph, task, metric, tool), metric) or bound)
            row.append(f"{number(lead)}x" if lead and tool != GRAPHHOST else "")
        peak = results.figure(graph, task, "peak", tool)
        quickest = results.best(graph, task, "total", tool) or routes[0]
        note = "FAILED" if any(series.note == "FAILED" for series in routes) else quickest.note
        yield [*row, number(peak / 1e6) if peak else "", str(len(quickest.samples)), note]


def summary_rows(results: Results) -> Iterator[list[str]]:
    """One row an algorithm, against whichever peer is fastest for each figure."""
    for graph, task in dict.fromkeys(
        (s.graph, s.task) for s in results.series if s.graph not in (LOADING, PREGEL, SERVER, PLAYGROUND, STORES)
    ):
        row = [f"`{graph}`", task]
        for metric in ("total", "compute"):
            ours, rival = results.figure(graph, task, metric, GRAPHHOST), results.best(graph, task, metric)
            theirs = rival.median(metric) if rival else None
            lead = ratio(theirs, ours)
            row.append(number(ours) if ours else "")
            row.append(f"{number(theirs)} ({rival.tool})" if rival and theirs else "")
            row.append(f"{number(lead)}x" if lead else "")
        peak = results.figure(graph, task, "peak", GRAPHHOST)
        yield [*row, number(peak / 1e6) if peak else ""]


def loading_row(results: Results, name: str) -> list[str]:
    ours, theirs = results.best(LOADING, name, "load", GRAPHHOST), results.best(LOADING, name, "load")
    sizes = [number(ours.samples[0][metric] / 1e6) if ours else "" for metric in ("edges", "bytes", "peak")]
    rival = [theirs.tool if theirs else "", spread(theirs, "load"), spread(theirs, "renumbered")]
    return [name, *sizes, spread(ours, "load"), *rival]


def pregel_tables(results: Results) -> Iterator[str]:
    ours = results.figure(PREGEL, SUPERSTEP, "compute", GRAPHHOST)
    rows = []
    for series in results.of(PREGEL, SUPERSTEP):
        lead = ratio(series.median("compute"), ours) if series.tool != GRAPHHOST else None
        name = ", ".join(filter(None, (series.tool, series.route)))
        rows.append([name, spread(series, "compute"), f"{number(lead)}x" if lead else "", series.note])
    yield table(["Tool", "Seconds a superstep", "Lead", "Answer"], rows)
    costs = (
        (MEMORY, "once", "Bytes per message, one superstep's in flight"),
        (MEMORY, "steady", "Bytes per message of a superstep, steady state"),
        (CHECKPOINT, "megabytes", "MB in a checkpoint"),
        (CHECKPOINT, "seconds", "Seconds a checkpoint, by `--stats`"),
        (CHECKPOINT, "added", "Seconds that a checkpoint adds to the whole command"),
        (CHECKPOINT, "bare", "Seconds to write and sync as many bytes"),
    )
    rows = [[label, spread(results.best(PREGEL, task, metric, GRAPHHOST), metric)] for task, metric, label in costs]
    yield table(["Cost", "Measured"], rows)


def server_tables(results: Results) -> Iterator[str]:
    columns = (("total", COMMAND_LINE), ("ended", GRAPHHOST), ("total", GRAPHHOST))
    rows = [
        [task, *(spread(results.best(SERVER, task, metric, tool), metric) for metric, tool in columns)]
        for task in compared_jobs(results)
    ]
    yield table(["Job", "Command line on `.ghg`", "Server, until it has succeeded", "Until its CSV is saved"], rows)
    figures = (
        (THROUGHPUT, "many", GRAPHHOST, 1, "Small jobs a second"),
        (THROUGHPUT, "alone", GRAPHHOST, 1, "The same, from one client"),
        (STATUS, "median", GRAPHHOST, 1e-3, "Median ms of a status call"),
        (UPLOAD, "bytes", GRAPHHOST, 1e6, "MB of the upload"),
        (UPLOAD, "total", GRAPHHOST, 1, "Its seconds"),
        (UPLOAD, "peak", GRAPHHOST, 1e6, "Its peak MB"),
        (UPLOAD, "peak", COMMAND_LINE, 1e6, "Peak MB of the command line on that file"),
        (SOAK, "total", GRAPHHOST, 1, "Seconds of the mixed jobs"),
        (SOAK, "early", GRAPHHOST, 1e6, "The server's MB after a fifth of them"),
        (SOAK, "late", GRAPHHOST, 1e6, "After all"),
        (SOAK, "all early", GRAPHHOST, 1e6, "With its workers, after a fifth"),
        (SOAK, "all late", GRAPHHOST, 1e6, "After all"),
    )
    found = (
        (label, ratio(results.figure(SERVER, task, metric, tool), unit)) for task, metric, tool, unit, label in figures
    )
    yield table(["Figure", "Measured"], ([label, number(value)] for label, value in found if value is not None))


def store_row(series: Series) -> list[str]:
    peak = series.median("peak")
    return [
        series.task,
        series.tool,
        spread(series, "total"),
        spread(series, "load"),
        number(peak / 1e6) if peak else "",
    ]


def sections(results: Results) -> Iterator[str]:
    yield "# graphhost benchmark"
    yield "; ".join(f"{name}: {value}" for name, value in results.setting.items()) + "."
    yield "Times are in seconds: the median, then the range. A lead is a peer's median over graphhost's."
    if results.failures:
        yield "## Failures"
        yield "\n".join(f"- {failure}" for failure in dict.fromkeys(results.failures))
    if summary := list(summary_rows(results)):
        yield "## Summary"
        against = ["Fastest peer", "Lead"]
        yield table(["Graph", "Algorithm", "File to result", *against, "Compute", *against, "Peak MB"], summary)
    for graph in dict.fromkeys(series.graph for series in results.series):
        yield f"## {graph}"
        if graph == LOADING:
            headings = ["File", "M edges", "MB", "Peak MB", "graphhost", "Peer", "Read and numbered", "Edges rewritten"]
            yield table(headings, (loading_row(results, name) for name in tasks_of(results, graph)))
        elif graph == PREGEL:
            yield from pregel_tables(results)
        elif graph == SERVER:
            yield from server_tables(results)
        elif graph == STORES:
            lines = (store_row(series) for series in results.series if series.graph == graph)
            yield table(["Store", "Tool", "To result", "Load", "Peak MB"], lines)
        elif graph == PLAYGROUND:
            timed = (series for series in results.series if series.graph == graph and series.values("total"))
            lines = ([s.task, s.tool, *(spread(s, metric) for metric in ("total", "compute", "freeze"))] for s in timed)
            yield table(["File", "Tool", "File to result", "Compute", "Longest freeze"], lines)
        else:
            headings = ["Algorithm", "Tool", "File to result", "Lead", "Compute", "Lead", "Peak MB", "Runs", "Answer"]
            rows = (row for task in tasks_of(results, graph) for row in algorithm_rows(results, graph, task))
            yield table(headings, rows)
    if targets := list(target_rows(results)):
        yield "## Targets"
        yield table(["Target", "Wanted", "Measured", "Verdict"], targets)
    if results.minutes:
        yield "Minutes taken: " + "; ".join(f"{name} {taken:.1f}" for name, taken in results.minutes.items()) + "."


def target_rows(results: Results) -> Iterator[list[str]]:
    for verdict in verdicts(results):
        wanted = f"at {'least' if verdict.at_least else 'most'} {number(verdict.bound)}{verdict.unit}"
        measured = "" if verdict.measured is None else number(verdict.measured) + verdict.unit
        yield [verdict.target, wanted, measured, verdict.outcome]


def save(results: Results, folder: Path) -> str:
    """Writes `results.md` and `results.json`, and returns the former."""
    markdown = "\n\n".join(sections(results)) + "\n"
    (folder / "results.md").write_text(markdown)
    targets = [asdict(verdict) | {"outcome": verdict.outcome} for verdict in verdicts(results)]
    (folder / "results.json").write_text(json.dumps(asdict(results) | {"targets": targets}, indent=1) + "\n")
    return markdown
