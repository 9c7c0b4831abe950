"""Times the `graphhost` command as a user runs it: from before it starts until after it has ended."""

import json
import os
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path

from graphbench.results import Sample
from graphbench.tools import Tools, warm

CHECKPOINT_FIGURES = ("checkpoints", "checkpoint_bytes", "checkpoint_seconds")


class GraphhostFailedError(Exception):
    """The command ended with this message and no result."""


def run_graphhost(tools: Tools, file: Path | str, arguments: Sequence[str], output: Path | str) -> Sample:
    """A `str` is the URL of a table."""
    stats_file = tools.work / "stats.json"
    if isinstance(output, Path):
        output.unlink(missing_ok=True)
    threads = str(len(os.sched_getaffinity(0)))
    files: list[str | Path] = ["--input", file, "--output", output, "--stats", stats_file]
    command = [tools.graphhost, "run", *arguments, "--threads", threads, *files]
    if isinstance(file, Path):
        warm(file)
    start = time.perf_counter()
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr is not None
        messages = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
        total = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        raise GraphhostFailedError(f"exit {process.returncode}: {messages.strip()}")
    stats = json.loads(stats_file.read_text())
    return (
        {"total": total, "peak": usage.ru_maxrss * 1024}
        | {phase: stats[f"{phase}_seconds"] for phase in ("load", "compute", "write")}
        | {count: stats[count] for count in ("vertices", "edges", "supersteps", "messages")}
        | {name: stats[name] for name in CHECKPOINT_FIGURES if "--checkpoint" in arguments}
    )
