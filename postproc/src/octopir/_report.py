"""The command `octopir-report`."""

import argparse
import errno
import io
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

import h5py

from octopir import _stopping
from octopir._results import Results, ResultsError, load
from octopir._table import table_of
from octopir.files import write_file
from octopir.units import listed, printable

BAD_INPUT, ENVIRONMENT, INTERRUPTED = 2, 4, 130
BAD_PATHS = {errno.ENOENT, errno.ENOTDIR, errno.EISDIR, errno.EEXIST, errno.EACCES}


def new_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="octopir-report",
        description="Turns results files into a page, CSV, figures or LaTeX, or prints tables.",
    )
    add = parser.add_argument
    add("results", nargs="+", metavar="RESULTS", help="a file from `octopir run`")
    add("-o", "--output", type=Path, metavar="REPORT.html", help="write a self-contained page")
    add("--csv", type=Path, metavar="FILE", help="write a row for each case")
    add("--figures", type=Path, metavar="DIRECTORY", help="write each plot as a file there")
    add("--format", choices=("pdf", "png", "svg"), default="pdf", help="of those files (pdf)")
    add("--latex", type=Path, metavar="DIRECTORY", help="write each table as a .tex file there")
    add(
        "--axis",
        choices=("cores", "ranks", "nodes"),
        default="cores",
        help="of scaling: the cores of each server (default), or the job's ranks or nodes",
    )
    add(
        "--where",
        action="append",
        default=[],
        metavar="CONDITION",
        help="only the cases that meet it, such as scheme=chor,dpf or 'database_bytes>=1GiB'; "
        "it takes any column of the CSV, and may repeat",
    )
    return parser


def check_outputs(outputs: Sequence[Path]) -> None:
    """A slip such as `-o *.h5` must not cost a results file, be it an input or not."""
    for path in outputs:
        if path.is_file() and h5py.is_hdf5(path):
            raise ResultsError(f"{path} holds results or a database; give the output another name")
    if len({path.resolve() for path in outputs}) < len(outputs):
        raise ResultsError(f"{outputs[0]} cannot be both page and CSV; give them two names")


def write_outputs(results: Sequence[Results], options: argparse.Namespace) -> None:
    from octopir import _exhibits, _html, figures, frames  # slow to load, and a table needs none

    cases = frames.cases(results)
    exhibits = _exhibits.all_of(results, cases, options.axis)
    drawn, missing = _exhibits.draw(exhibits if options.output or options.figures else [])
    tables = _exhibits.latex_of(exhibits, cases) if options.latex else {}
    _stopping.check()
    if options.csv:
        frames.write_csv(cases, options.csv)
    if options.output:
        _html.page_of(results, cases, drawn, missing, options.where).write(options.output)
    if options.figures:
        options.figures.mkdir(parents=True, exist_ok=True)
        for exhibit, reason in missing:
            print(f"no {exhibit.name} plot: {reason}", file=sys.stderr)
        for exhibit, figure in drawn:
            _stopping.check()
            figures.save(figure, options.figures / f"{exhibit.name}.{options.format}")
    if options.latex:
        options.latex.mkdir(parents=True, exist_ok=True)
        if not tables:
            print("no tables: no case ran to its end with the right records", file=sys.stderr)
        for name, text in tables.items():
            write_file(options.latex / f"{name}.tex", text.encode())


def print_tables(tables: Sequence[str]) -> None:
    if hasattr(signal, "SIGPIPE"):
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # end quietly under `| head`
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    print("\n\n".join(tables), flush=True)


def fail(status: int, message: object) -> int:
    print(f"octopir-report: error: {printable(message)}", file=sys.stderr)
    return status


def report(options: argparse.Namespace) -> None:
    check_outputs([path for path in (options.output, options.csv) if path])
    results = [load(path) for path in options.results]
    tables = [table_of(each) for each in results]  # which finds any damage before a write
    if options.where:
        from octopir._where import chosen

        results = chosen(results, options.where)
        tables = [table_of(each) for each in results]
    if options.output or options.csv or options.figures or options.latex:
        try:
            write_outputs(results, options)
        except (ArithmeticError, LookupError, TypeError, ValueError) as error:
            # A file with no checksum may hold any values, which pandas or matplotlib then refuse.
            files = listed(each.path for each in results)
            raise ResultsError(
                f"{files}: values that cannot be shown ({error!r}); if a file is damaged, copy it, "
                "or run its deck, again"
            ) from error
    else:
        print_tables(tables)


def main(arguments: Sequence[str] | None = None) -> int:
    options = new_parser().parse_args(arguments)
    try:
        with _stopping.on(signal.SIGINT):
            report(options)
    except ResultsError as error:
        return fail(BAD_INPUT, error)
    except OSError as error:
        status = BAD_INPUT if error.errno in BAD_PATHS else ENVIRONMENT
        return fail(status, f"{error.filename or 'output'}: cannot write: {error.strerror}")
    except _stopping.Stopped:
        return INTERRUPTED
    return 0
