"""The reproduction of the papers, with the real program and decks, on their smallest cases."""

import csv
import mmap
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import closing
from dataclasses import replace
from decimal import Decimal

import h5py
import numpy as np
import pytest

from octopir.papers import report
from octopir.papers.cases import Cases
from octopir.papers.comparison import Comparison, compare, rounds_to
from octopir.papers.page_cache import is_cached, uncached
from octopir.papers.values import load_papers

PAPERS = {paper.key: paper for paper in load_papers()}


def value_of(paper, table, row, column=None, version=None, where=None):
    """A value of values.toml, perhaps on a smaller database."""
    (found,) = (t for t in PAPERS[paper].tables if t.name == table)
    value = next(
        v
        for v in found.values
        if (v.row, v.column, v.version) == (row, column, version or v.version)
    )
    return replace(value, setup=replace(value.setup, where={**value.setup.where, **(where or {})}))


def the_case(directory, pattern="*.h5"):
    """Its datasets, read without the package."""
    (path,) = directory.rglob(pattern)
    with h5py.File(path) as file:
        case = file["cases/0"]
        data = {name: case[name][:] for name in ("query_bytes", "reply_bytes")}
        return (
            data | {name: seconds[:] for name, seconds in case["seconds"].items()} | {**case.attrs}
        )


@pytest.fixture
def cases(octopir, root, tmp_path):
    with closing(Cases(tmp_path / 'my "papers"', root / "inputs", str(octopir.program))) as made:
        yield made


@pytest.fixture
def start(octopir, root):
    def call(*arguments, **environment):
        paths = {"OCTOPIR": str(octopir.program), "PYTHONPATH": str(root / "postproc/src")}
        return subprocess.Popen(
            [sys.executable, "-m", "octopir.papers", "--decks", root / "inputs", *arguments],
            cwd=octopir.directory,
            env=octopir.environment | paths | environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    return call


def finish(process, status):
    output, errors = process.communicate(timeout=300)
    assert process.returncode == status, errors
    return output + errors


def test_every_exact_value_agrees_and_the_rest_say_that_they_did_not_run(start, tmp_path):
    assert "out/papers.html" in finish(start("out", "--no-runs", "--cores", "2"), 0)
    with (tmp_path / "out/papers.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert {row["paper"] for row in rows} == set(PAPERS)
    exact = [row for row in rows if row["kind"] == "exact" and row["published"]]
    assert len(exact) == 83
    assert all(float(row["ratio"]) == pytest.approx(1, abs=0.04) for row in exact)
    assert all(bool(row["ours"]) == (row["kind"] != "time") for row in rows)
    assert all(row["remark"].startswith("not run") for row in rows if not row["ours"])
    assert all("--gpu" in row["remark"] for row in rows if "GPU" in row["version"])

    page = (tmp_path / "out/papers.html").read_text(encoding="utf-8")
    for words in ("105,472", "needs --full and 30 cores", "SECURWARE", "data:image/svg+xml"):
        assert words in page
    assert "Most rows are insecure" in page


def test_a_size_that_differs_and_a_case_that_fails_are_reported(start, root, tmp_path):
    shutil.copytree(root / "inputs", tmp_path / "decks")
    deck = tmp_path / "decks/doroz-sunar-hammouri/table2.toml"
    deck.write_text(deck.read_text("utf-8").replace("bytes = 1", "bytes = 2"), "utf-8")
    (tmp_path / "decks/unal-savas/rivals.toml").write_text("database.record = 1")
    arguments = ("out", "--no-runs", "--only", "doroz-sunar-hammouri", "--decks", "decks")
    printed = finish(start(*arguments), 3)
    page = (tmp_path / "out/papers.html").read_text(encoding="utf-8")
    for text in printed, page:
        assert "Table 2, reply: DIFFERS" in text
        assert "Table 2, query: DIFFERS" not in text
        assert "FAILED: decks/unal-savas/rivals.toml" in text


@pytest.mark.parametrize(
    ("ours", "published", "agrees"),
    [(3.906, "3.9", True), (3.906, "3.90", False), (3999, "4.00e3", True), (3999, "4000", False)],
)
def test_agreement_is_in_the_digits_that_are_printed(ours, published, agrees):
    assert rounds_to(ours, Decimal(published)) == agrees


def test_a_time_comes_from_a_run_that_is_made_once(cases):
    value = value_of("unal-savas", "Table VI, left", "octal", 8, "paper's method")
    found = compare(value, cases)
    case = the_case(cases.directory)
    assert (case["records"], case["threads"]) == (8, 1)
    assert '"method":"paper"' in case["parameters"]
    assert found.ours == pytest.approx(1e3 * case["answer"][0])
    assert found.ratio == pytest.approx(found.ours / 16)
    assert compare(value, replace(cases, program="gone")).ours == found.ours


def test_response_times_add_the_messages_to_the_measured_phases(cases):
    def ours(table, row, column):
        small = {"database.records": 100}
        return compare(value_of("olumofin-goldberg", table, row, column, where=small), cases).ours

    home = ours("Figure 1", "a: home", 1000)
    case = the_case(cases.directory)
    up, down = 8 * case["query_bytes"][0], 8 * case["reply_bytes"][0]
    computing = case["query"][0] + case["answer"][0] + case["decode"][0]
    assert home == pytest.approx(25.6 / 9 / (computing + up / 2e6 + down / 9e6))
    assert ours("Figure 3", "aguilar-gaborit", 1500) == pytest.approx(home * 9 / 1500)
    even = 1e6 * ours("Section 5", "aguilar-gaborit", 31250)
    assert 25.6e6 / even == pytest.approx(computing + (up + down) / even)


def test_the_crossover_lies_between_a_loss_and_a_win(cases):
    megabytes = compare(value_of("olumofin-goldberg", "Section 3.2", "home"), cases).ours
    wins = {}
    for path in cases.directory.rglob("*.h5"):
        case = the_case(cases.directory, path.name)
        moving = 8 * case["query_bytes"][0] / 2e6 + 8 * case["reply_bytes"][0] / 9e6
        response = case["query"][0] + case["answer"][0] + case["decode"][0] + moving
        wins[case["database_bytes"]] = response < 8 * case["database_bytes"] / 9e6
    assert set(wins.values()) == {False, True}
    assert all(won == (size > 1e6 * megabytes) for size, won in wins.items())


def test_a_bundled_query_shares_its_comparison_between_the_slots(cases):
    few = {"database.records": 16}
    value = value_of("doroz-sunar-hammouri", "Table 3, bundled", "index comparison", 3, where=few)
    ours = compare(value, cases).ours
    assert ours == pytest.approx(1e3 * the_case(cases.directory)["answer"][0] / 16 / 256)


def test_a_case_from_disk_streams_a_file_that_is_then_removed(cases):
    small = {"database.records": 64, "run.memory_bytes": "1 MiB"}
    first, later = (
        compare(value_of("olumofin-goldberg", "Figure 2", row, 31250, where=small), cases).ours
        for row in ("goldberg, from disk, first", "goldberg, from disk, later")
    )
    case = the_case(cases.directory)
    assert case["streamed"]
    assert first == pytest.approx((case["setup"][0] + case["answer"][0]) / 2.048e-3)
    assert later == pytest.approx(np.median(case["answer"][1:]) / 2.048e-3)
    cases.close()
    assert not list(cases.directory.rglob("*.tmp"))


def test_what_a_reader_has_passed_leaves_the_page_cache(tmp_path):
    part, path = 1 << 20, tmp_path / "file"
    path.write_bytes(bytes(4 * part))
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as pages:
        # The test plays the read-ahead itself, as a disk's may be longer than this whole file.
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_RANDOM)

        def read(number):
            assert len(os.pread(file.fileno(), part, number * part)) == part

        def leaves(number):
            deadline = time.monotonic() + 30
            while is_cached(pages, number * part + part // 2) and time.monotonic() < deadline:
                time.sleep(0.005)
            return time.monotonic() < deadline

        assert is_cached(pages, part)
        with uncached(path):
            if is_cached(pages, part):
                pytest.skip("this file system keeps its files in memory")
            read(0)
            read(1)
            assert leaves(0)
            read(0)  # as a reader does whose read-ahead got to the second part before it
            assert leaves(0)
            assert is_cached(pages, part + part // 2)
            read(2)
            assert leaves(1)
            assert is_cached(pages, 2 * part + part // 2)


def test_the_closed_form_bounds_are_the_papers(cases):
    """On 1 GB, by hand: the paper's dominant terms, and then its terms for the messages."""

    def ours(row, version):
        value = value_of("olumofin-goldberg", "Sections 4.1 and 4.2", row, 31250, version)
        return compare(value, cases).ours

    dominant = {"chor": 8 * (0.4 + 2 * 0.4) / 64, "goldberg": 8 * (0.4 + 3 * 0.4) / 8}
    bits = {"chor": 4 * 89_443, "goldberg": 4 * 252_982}
    for scheme, measured in ("chor", 0.5), ("goldberg", 1.36):
        memory, disk = (ours(f"{scheme}, from {it}", "computing") for it in ("memory", "disk"))
        assert 0 < memory - (dominant[scheme] + 8 * 0.006) < 2e-4
        assert disk - memory == pytest.approx(8 * (0.417 - 0.006))
        moving = ours(f"{scheme}, from memory", "at 2 Mbit/s") - memory
        assert moving == pytest.approx(bits[scheme] / 2e6, rel=1e-5)
        share = value_of("olumofin-goldberg", "Sections 4.1 to 4.3", scheme).published
        assert rounds_to(measured / memory, share)


def test_a_spoilt_time_is_marked(cases):
    small = {"database.records": 64, "run.memory_bytes": "1 MiB"}
    value = value_of(
        "olumofin-goldberg", "Figure 2", "goldberg, from disk, first", 31250, where=small
    )
    assert compare(value, cases).remark == ""
    with h5py.File(next(cases.directory.rglob("*.h5")), "r+") as file:
        file["cases/0"].attrs.update(oversubscribed=True, setup_cached=True)
    assert compare(value, replace(cases)).remark == "cached set-up, oversubscribed"


def test_a_plot_has_the_papers_marks_and_a_panel_for_each_version(cases):
    (table,) = (t for t in PAPERS["unal-savas"].tables if t.name == "Table VI, left")
    found = [compare(v, cases) for v in table.values if v.row == "binary" and v.column <= 4]
    panels = report.plot_of(table, found).axes
    assert [axes.get_title() for axes in panels] == ["paper's method", "tuned"]
    ours, theirs = panels[1].get_lines()
    assert list(ours.get_ydata()) == [each.ours for each in found[2:]]
    assert list(theirs.get_ydata()) == [5, 28]


def plot_with(paper, name, ran, remark=""):
    """The table's plot, with a time of 1 for each value that `ran`."""
    (table,) = (t for t in PAPERS[paper].tables if t.name == name)
    found = [Comparison(v, 1.0, remark) if ran(v) else Comparison(v) for v in table.values]
    return report.plot_of(table, found)


def test_a_plot_says_whose_each_line_is():
    figure = plot_with("unal-savas", "Table VII", lambda v: v.row == "8 items" and v.column <= 2)
    labels = [text.get_text() for text in figure.legends[0].get_texts()]
    assert labels[:2] == ["8 items", "64 items (only the paper's)"]
    assert labels[-2:] == ["filled: ours", "hollow: the paper's"]
    assert list(figure.axes[0].get_xticks()) == [1, 2, 4, 8, 16]


def test_a_lone_panel_names_its_version_and_what_is_amiss():
    figure = plot_with("aguilar-melchor", "Figure 7", lambda v: not v.setup.gpu, "oversubscribed")
    assert [axes.get_title() for axes in figure.axes] == ["one thread"]
    (notes,) = figure.artists
    assert "insecure" in notes.get_text()
    assert "oversubscribed" in notes.get_text()


def test_a_signal_ends_the_case_and_leaves_no_half_of_it(start, tmp_path):
    process = start("out", "--only", "aguilar-melchor")
    assert process.stderr.readline().startswith("running ")
    process.send_signal(signal.SIGUSR1)
    assert "the same command goes on" in finish(process, 75)
    assert not list((tmp_path / "out").rglob("*.tmp"))


SIGNAL_IN_A_FINALISER = """
import importlib, signal, sys

name, place, function, number, *arguments = sys.argv[1:]
main = importlib.import_module(name).main
module = importlib.import_module(place)
real = getattr(module, function)

class Finalised:
    def __del__(self):
        signal.raise_signal(int(number))  # which runs the handler before it returns

def signalled(*given):
    setattr(module, function, real)
    Finalised()
    return real(*given)

setattr(module, function, signalled)
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.exit(main(arguments))
"""


@pytest.mark.parametrize(
    ("command", "number", "status"),
    [("papers", signal.SIGTERM, 75), ("papers", signal.SIGINT, 75), ("report", signal.SIGINT, 130)],
)
def test_a_signal_inside_a_finaliser_is_not_lost(octopir, root, tmp_path, command, number, status):
    *where, arguments = {
        "papers": (
            *("octopir.papers.command", "octopir.papers.comparison", "compare"),
            [".", "--no-runs", "--only", "aguilar-melchor", "--decks", root / "inputs"],
        ),
        "report": (
            *("octopir._report", "octopir._report", "table_of"),
            [root / "tests/golden/results-v1.h5", "--csv", "cases.csv"],
        ),
    }[command]
    paths = {"OCTOPIR": str(octopir.program), "PYTHONPATH": str(root / "postproc/src")}
    done = subprocess.run(
        [sys.executable, "-c", SIGNAL_IN_A_FINALISER, *where, str(int(number)), *arguments],
        cwd=tmp_path,
        env=octopir.environment | paths,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    assert not list(tmp_path.glob("*.csv"))


@pytest.mark.parametrize(
    ("arguments", "environment", "words"),
    [
        (["out"], {"OCTOPIR": "nowhere"}, "set OCTOPIR"),
        (["out", "--decks", "."], {}, "no such deck"),
        (["out", "--cores", "0"], {}, "--cores"),
        (["out", "--launcher", "nothing -n 1"], {}, "nothing is not a program"),
        ([os.devnull], {}, "name a directory"),
    ],
)
def test_bad_input_is_refused_before_anything_runs(start, tmp_path, arguments, environment, words):
    assert words in finish(start(*arguments, **environment), 2)
    assert not (tmp_path / "out").exists()


@pytest.mark.full
def test_every_case_of_the_full_size_is_one_that_the_program_accepts(cases):
    for paper in PAPERS.values():
        for value in (v for table in paper.tables for v in table.values if not v.setup.stored):
            setup = replace(value.setup, gpu=False)
            if value.measure == "crossover_size":
                setup = replace(setup, where={"database.records": value.given["records"][0]})
            if value.measure in ("index_comparison", "data_aggregation"):
                setup = replace(setup, where={**setup.where, "database.record_bytes": 17})
            assert cases.sizes(setup)["reply_bytes"] > 0
