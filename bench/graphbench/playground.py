"""Times the playground in headless Chromium, beside graphology."""

import json
import os
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

from graphbench.graphs import Graph
from graphbench.results import Results
from graphbench.server_process import serving
from graphbench.tools import BENCH, GRAPHHOST, ROOT, Tools, say

PLAYGROUND = "playground"
GRAPHOLOGY = "graphology"
FIRST_LOAD, WIKI_VOTE, MILLION = "first load", "wiki-Vote.txt", "a million edges"
WIKI_VOTE_FILE = ROOT.parent / "shared/data/real" / WIKI_VOTE
MILLION_GRAPH = Graph(MILLION, "kronecker --scale 16")
SCRIPTS = BENCH / "browser"


class Browser:
    """A WebDriver session."""

    def __init__(self, port: int) -> None:
        self.connection, self.path = HTTPConnection("127.0.0.1", port), "/session"
        flags = [
            "--headless",
            "--window-size=1400,900",
            "--enable-unsafe-swiftshader",
            "--disable-background-networking",
        ]
        # Chromium's own sandbox does not start as root.
        options = {"args": flags + ["--no-sandbox"] * (os.geteuid() == 0)}
        wishes = {"goog:chromeOptions": options, "timeouts": {"script": 120_000}}
        self.path += "/" + self.command("", {"capabilities": {"alwaysMatch": wishes}})["sessionId"]

    def command(self, path: str, body: dict[str, Any], method: str = "POST") -> Any:  # noqa: ANN401
        self.connection.request(method, self.path + path, json.dumps(body))
        response = self.connection.getresponse()
        value = json.load(response)["value"]
        if response.status != 200:
            raise RuntimeError(value["message"])
        return value

    def run(self, script: str) -> Any:  # noqa: ANN401
        return self.command("/execute/sync", {"script": script, "args": []})

    def hold(self, file: Path) -> None:
        """Makes `file` a file from the disk."""
        element = self.run("document.body.insertAdjacentHTML('beforeend', '<input id=held type=file>'); return held")
        self.command(f"/element/{next(iter(element.values()))}/value", {"text": str(file)})
        self.run("globalThis.file = held.files[0]; held.remove()")


@contextmanager
def browsing() -> Iterator[Browser]:
    with subprocess.Popen(["chromedriver", "--port=0"], stdout=subprocess.PIPE, text=True) as driver:
        assert driver.stdout is not None
        try:
            started = next(line for line in driver.stdout if "successfully on port" in line)
            browser = Browser(int(started.split()[-1].rstrip(".")))
            try:
                yield browser
            finally:
                browser.command("", {}, "DELETE")
        finally:
            driver.kill()


def bundle_graphology(tools: Tools) -> str:
    folder = tools.work / "browser"
    shutil.copytree(SCRIPTS, folder, dirs_exist_ok=True)
    subprocess.run(["npm", "install", "--silent"], cwd=folder, check=True)
    command = ["node_modules/.bin/esbuild", "--bundle", "graphology.js"]
    return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout


def run_playground(tools: Tools, rounds: int, results: Results, save: Callable[[], None]) -> None:
    """Each drop is the first on a page that has just been opened. graphology runs three times on one page."""
    graphology, files = bundle_graphology(tools), {MILLION: MILLION_GRAPH.file(tools)}
    if WIKI_VOTE_FILE.exists():
        files[WIKI_VOTE] = WIKI_VOTE_FILE
    else:
        say(f"{WIKI_VOTE_FILE} is missing, so its targets are not measured")
    with serving(tools) as server:
        for task, file in [*files.items()] * rounds:
            with browsing() as browser:
                browser.command("/url", {"url": f"http://{server.address}/"})
                time.sleep(3)
                sizes = "return performance.getEntries().reduce((sum, entry) => sum + (entry.encodedBodySize ?? 0), 0)"
                results.entry(PLAYGROUND, FIRST_LOAD, GRAPHHOST).samples.append({"bytes": browser.run(sizes)})
                browser.hold(file)
                sample, (best, rank) = browser.run((SCRIPTS / "drop.js").read_text() + "return dropAndWatch(file, 5)")
                results.entry(PLAYGROUND, task, GRAPHHOST).samples.append(sample)
                say(f"{PLAYGROUND} {task}: {sample}")
                if task == WIKI_VOTE:
                    browser.command("/url", {"url": "about:blank"})
                    browser.hold(file)
                    browser.run(graphology)
                    runs = [browser.run("return graphology(file)") for _ in range(3)]
                    sample, ranks = min(runs, key=lambda run: run[0]["compute"])
                    results.entry(PLAYGROUND, task, GRAPHOLOGY).samples.append(sample)
                    if max(ranks, key=ranks.get) != best or abs(ranks[best] / rank - 1) > 1e-3:
                        results.failures.append(f"{PLAYGROUND}: graphology's best vertex or its rank differs")
            save()
