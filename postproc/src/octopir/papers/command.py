"""The command `octopir-papers`."""

import argparse
import os
import shlex
import shutil
import signal
import sys
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from octopir import _stopping
from octopir._results import ResultsError
from octopir.papers.cases import ENVIRONMENT, Cases
from octopir.papers.comparison import compare_all
from octopir.papers.values import Paper, load_papers
from octopir.units import printable

BAD_INPUT, STOPPED = 2, 75


def new_parser(papers: Sequence[Paper]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="octopir-papers",
        description="Runs the papers' decks into DIRECTORY, and writes papers.html and papers.csv "
        "there. Cases that it already holds are not run again.",
    )
    add = parser.add_argument
    add("directory", type=Path, metavar="DIRECTORY")
    add("--full", action="store_true", help="run the papers' own sizes too")
    add("--gpu", action="store_true", help="run the GPU rows too")
    add("--no-runs", action="store_true", help="report the sizes, and the times already there")
    add("--only", action="append", choices=[p.key for p in papers], help="this paper; may repeat")
    add("--cores", type=int, metavar="N", help="most threads of a case (default: all processors)")
    add("--decks", type=Path, default="inputs", metavar="DIRECTORY", help="(default: inputs)")
    add("--launcher", type=shlex.split, default="", metavar="COMMAND", help="such as srun")
    parser.epilog = "The program is $OCTOPIR, or else octopir on PATH."
    return parser


def fail(status: int, message: object) -> int:
    print(f"octopir-papers: error: {printable(message)}", file=sys.stderr)
    return status


def what_is_missing(papers: Sequence[Paper], cases: Cases) -> str | None:
    if cases.cores < 1:
        return f"--cores is {cases.cores}; give 1 or more"
    if not shutil.which(cases.program):
        return f"{cases.program}: no such program; build it, and set OCTOPIR to it"
    if cases.launcher and not shutil.which(cases.launcher[0]):
        return f"--launcher: {cases.launcher[0]} is not a program"
    if cases.directory.exists() and not cases.directory.is_dir():
        return f"{cases.directory} is a file; name a directory"
    for deck in sorted({v.setup.deck for p in papers for t in p.tables for v in t.values}):
        if not (path := cases.decks / f"{deck}.toml").is_file():
            return f"{path}: no such deck; give --decks the inputs directory of octopir's source"
    return None


def reproduce(papers: list[Paper], cases: Cases) -> int:
    from octopir.frames import write_csv  # slow to load, and --help needs neither
    from octopir.papers import report

    with closing(cases):
        comparisons = compare_all(papers, cases)
    page = cases.directory / "papers.html"
    report.page_of(comparisons, cases.machines).write(page)
    write_csv(report.frame_of(comparisons), page.with_suffix(".csv"))

    for name, *counts in [report.SUMMARY, *report.summary_of(comparisons)]:
        cells = zip(counts, report.SUMMARY[1:], strict=True)
        print(f"{name:28}", *(count.rjust(len(heading) + 1) for count, heading in cells))
    print(f"The report is {printable(page)}")
    faults = dict.fromkeys(report.faults_in(comparisons))
    return max((fail(status, message) for status, message in faults), default=0)


def main(arguments: Sequence[str] | None = None) -> int:
    papers = load_papers()
    options = new_parser(papers).parse_args(arguments)
    papers = [paper for paper in papers if paper.key in (options.only or [paper.key])]
    cases = Cases(
        options.directory.absolute(),
        options.decks,
        os.environ.get("OCTOPIR", "octopir"),
        options.launcher,
        cores=len(os.sched_getaffinity(0)) if options.cores is None else options.cores,
        full=options.full,
        gpu=options.gpu,
        timed=not options.no_runs,
    )
    if missing := what_is_missing(papers, cases):
        return fail(BAD_INPUT, missing)
    try:
        with _stopping.on(signal.SIGINT, signal.SIGTERM, signal.SIGUSR1):
            return reproduce(papers, cases)
    except ResultsError as error:
        return fail(BAD_INPUT, error)
    except OSError as error:
        return fail(ENVIRONMENT, f"{error.filename or options.directory}: {error.strerror}")
    except _stopping.Stopped:
        print("octopir-papers: stopped; the same command goes on from here", file=sys.stderr)
        return STOPPED
