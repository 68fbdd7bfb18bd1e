"""Runs single cases of the decks when they are first asked for, and keeps a file for each."""

import json
import re
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from octopir import _stopping
from octopir._results import Case, Results, ResultsError, load
from octopir.files import write_file
from octopir.papers.page_cache import uncached
from octopir.papers.values import Settings, Setup

ENVIRONMENT = 4
ERROR = "octopir: error: "
SHAPE = ("database.records", "database.record_bytes")


class NotRun(Exception):
    """A case is beyond what was asked for. The message says what it needs."""


class Failed(Exception):
    """A case ran, and octopir gave this error and exit status."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


def _call(command: Sequence[object]) -> str:
    process = _stopping.run(command)
    output, errors = (text.decode(errors="replace") for text in (process.stdout, process.stderr))
    if process.returncode == 0:
        return output
    lines = errors.splitlines() or [f"ended with status {process.returncode}"]
    message = next((line.removeprefix(ERROR) for line in lines if ERROR in line), lines[-1])
    raise Failed(message, process.returncode if process.returncode in (2, 3) else ENVIRONMENT)


@dataclass
class Cases:
    directory: Path
    decks: Path
    program: str
    launcher: Sequence[str] = ()
    cores: int = 1
    full: bool = False
    gpu: bool = False
    timed: bool = True
    """Whether to run the cases that `directory` lacks. Sizes need no run."""

    machines: set[str] = field(default_factory=set, init=False)
    """The processors and builds of the results that were used."""
    marks: set[str] = field(default_factory=set, init=False)
    """What spoils the times that were used since this was last cleared."""
    _failures: dict[Path, Failed] = field(default_factory=dict, init=False)
    _loaded: dict[Path, Results] = field(default_factory=dict, init=False)
    _stored: list[object] = field(default_factory=list, init=False)

    def sizes(self, setup: Setup) -> dict[str, Any]:
        """The case's prediction, as `--dry-run --json` gives it."""
        path = self._path(setup, ".json")
        if not path.exists():
            command = self._command(setup, setup.where)
            write_file(path, _call([*command, "--dry-run", "--json"]).encode())
        try:
            (case,) = json.loads(path.read_bytes())["cases"]
            return dict(case)
        except (ValueError, LookupError, TypeError) as error:
            raise ResultsError(f"{path}: not the prediction of one case; remove it") from error

    def run(self, setup: Setup) -> Case:
        """The case's results, in which every record came back right."""
        path = self._path(setup, ".h5")
        if path in self._failures:
            raise self._failures[path]
        if not path.exists():
            self._check_allowed(setup)
            print(f"running {path.relative_to(self.directory)}", file=sys.stderr, flush=True)
            try:
                self._measure(setup, path)
            except Failed as failure:
                self._failures[path] = failure
                raise
        if path not in self._loaded:
            self._loaded[path] = load(path)
        results = self._loaded[path]
        if [case.attributes["status"] for case in results.cases] != ["ok"]:
            raise ResultsError(f"{path}: not the results of one case that succeeded; remove it")
        self.machines.add("{processor}, octopir {version} ({commit})".format(**results.attributes))
        (case,) = results.cases
        if case.attributes.get("oversubscribed"):
            self.marks.add("oversubscribed")
        return case

    def close(self) -> None:
        """Removes the database that the cases from disk shared."""
        if self._stored:
            self._database.unlink(missing_ok=True)
        self._stored = []

    @property
    def _database(self) -> Path:
        return self.directory / "database.tmp"

    def _path(self, setup: Setup, suffix: str) -> Path:
        words = [f"{key.partition('.')[2]}={value}" for key, value in sorted(setup.where.items())]
        name = re.sub(r"[^\w=,-]", "", ",".join(words + ["gpu"] * setup.gpu)) or "case"
        folder = self.directory / setup.deck
        folder.mkdir(parents=True, exist_ok=True)
        return folder / (name + suffix)

    def _command(self, setup: Setup, where: Settings) -> list[object]:
        pinned = {**where, "run.device": "cuda" if setup.gpu else "cpu"}
        options = [f"--set={key}={json.dumps(v, ensure_ascii=False)}" for key, v in pinned.items()]
        return [self.program, "run", self.decks / f"{setup.deck}.toml", *options]

    def _check_allowed(self, setup: Setup) -> None:
        threads = int(setup.where.get("run.threads", 1))
        large = any(int(setup.where.get(key, 0)) > most for key, most in setup.workstation.items())
        needs = (
            ["--gpu"] * (setup.gpu and not self.gpu)
            + ["--full"] * (large and not self.full)
            + [f"{threads} cores"] * (threads > self.cores)
        )
        if needs:
            raise NotRun("needs " + " and ".join(needs))
        if not self.timed:
            raise NotRun("left out by --no-runs")

    def _store(self, shape: list[object]) -> None:
        if shape != self._stored:
            self.close()
            self._stored = [None]  # so that close() removes what a stopped synth leaves
            sizes = ["--records", shape[0], "--record-bytes", shape[1]]
            _call([self.program, "synth", "-o", self._database, *sizes])
            self._stored = shape

    def _measure(self, setup: Setup, path: Path) -> None:
        where = dict(setup.where)
        if setup.stored:
            self._store([where.pop(key) for key in SHAPE])
            where["database.path"] = str(self._database)
        unfinished = path.with_suffix(".tmp")
        command = [*self.launcher, *self._command(setup, where), "-o", unfinished, "--force"]
        try:
            with uncached(self._database) if setup.stored else nullcontext():
                _call(command)
            unfinished.replace(path)
        finally:
            unfinished.unlink(missing_ok=True)
