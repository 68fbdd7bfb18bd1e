"""DataFrames, CSV, plots and the page. Their figures are checked on times that are made up."""

import base64
import csv
import json
import math
import shutil
from html.parser import HTMLParser
from itertools import pairwise
from xml.etree import ElementTree

import pytest
from made_up import MIB, curves, made_up_files  # noqa: F401

from octopir import frames, plots
from octopir._report import main


def near(rows):
    return [pytest.approx(row, nan_ok=True) for row in rows]


class Parsed(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.addresses, self.text = [], [], ""
        self.feed(path.read_text())

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.addresses += [value for name, value in attrs if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def test_files_become_one_frame_of_medians(made_up):
    first = made_up({"answer": 2, "ranks": 2}, {}, name="a.h5")
    second = made_up({"parameters": json.dumps({"arity": 8})}, name="b.h5")
    cases = frames.cases([first, second])
    assert cases[["file", "case"]].to_numpy().tolist() == [
        [str(first), 0],
        [str(first), 1],
        [str(second), 0],
    ]
    assert cases["parameters.arity"].fillna(0).tolist() == [0, 0, 8]
    expected = {
        **{"answer_seconds": 2, "answer_min_seconds": 1, "answer_max_seconds": 6},
        **{"broadcast_seconds": 0.1, "evaluate_seconds": 1.6, "reduce_seconds": 0.3},
        **{"setup_seconds": 2, "imbalance": 4 / 3, "queries_per_second": 0.5},
        **{"throughput": 32 * MIB, "bound": 128 * MIB, "bound_fraction": 0.25},
    }
    assert cases.loc[0, list(expected)].to_dict() == pytest.approx(expected)
    assert frames.ranks(first)["evaluate_seconds"].tolist() == pytest.approx([0.8, 1.6, 0.8])


def test_phases_add_up_to_a_pass(made_up):
    shares, totals = plots.phases(frames.cases(made_up({"answer": 2, "client": 2}))).axes
    widths = [bar.get_width() for bar in shares.patches]
    assert widths == pytest.approx([0.25, 0.025, 0.4, 0.075, 0.25])
    assert totals.lines[0].get_xdata() == pytest.approx([4])


def test_each_rank_has_a_bar(made_up):
    file = made_up({"ranks": 3})
    (axes,) = plots.rank_times(frames.cases(file), frames.ranks(file)).axes
    heights = {bars.get_label(): [bar.get_height() for bar in bars] for bars in axes.containers}
    assert heights["evaluate"] == pytest.approx([0.4, 0.6, 0.8])


def test_strong_scaling_counts_the_cores_of_one_server(made_up):
    file = made_up(
        *(
            {"servers": 2, "threads": 4, "ranks": r, "answer": t}
            for r, t in [(2, 8), (4, 5), (8, 4)]
        ),
        {"servers": 2, "threads": 4, "ranks": 16, "answer": 0.1, "right": False},
    )
    times, efficiencies = plots.strong_scaling(frames.cases(file)).axes
    assert curves(times)["chor, 64 MiB"] == [[4, 8], [8, 5], [16, 4]]
    assert curves(efficiencies)["chor, 64 MiB"] == near([[4, 1], [8, 0.8], [16, 0.5]])
    with pytest.raises(plots.NothingToPlot, match="weak.sbatch"):
        plots.weak_scaling(frames.cases(file))


def test_weak_scaling_keeps_schemes_apart(made_up):
    file = made_up(
        *(
            {"scheme": scheme, "ranks": ranks, "database_bytes": ranks * MIB, "answer": seconds}
            for scheme, slowest in [("chor", 2), ("dpf", 4)]
            for ranks, seconds in [(1, 1), (4, slowest)]
        )
    )
    found = curves(plots.weak_scaling(frames.cases(file)).axes[1])
    assert found["chor, 1 MiB a core"] == [[1, 1], [4, 0.5]]
    assert found["dpf, 1 MiB a core"] == [[1, 1], [4, 0.25]]
    with pytest.raises(plots.NothingToPlot, match="strong.sbatch"):
        plots.strong_scaling(frames.cases(file))


def test_throughput_and_bytes_follow_the_size(made_up):
    cases = frames.cases(made_up(*({"database_bytes": n * MIB, "up": 10 * n} for n in (4, 1))))
    query, reply = plots.message_bytes(cases).axes
    assert curves(query)["chor"] == [[MIB, 10], [4 * MIB, 40]]
    assert curves(reply)["chor"] == [[MIB, 24], [4 * MIB, 24]]
    rates = curves(plots.throughput_by_size(cases).axes[0])
    assert rates["chor"] == [[MIB, MIB], [4 * MIB, 4 * MIB]]
    assert rates["bound: a plain read"] == [[MIB, 4 * MIB], [4 * MIB, 16 * MIB]]
    assert curves(plots.throughput(cases).axes[0])["answer"] == [[4 * MIB, 0], [MIB, 1]]


def test_crossovers_are_where_two_ways_take_as_long(made_up):
    schemes = [("small", 1000, 10), ("quick", 101_000, 2), ("worse", 201_000, 4), ("fat", 2e6, 1)]
    cases = frames.cases(
        made_up(
            *(
                {"database_bytes": 1_001_000, "scheme": name, "up": size, "down": 0}
                | {"answer": seconds - 0.5, "client": 0.5}
                for name, size, seconds in schemes
            )
        )
    )
    found = plots.crossovers(cases).set_index("name")
    assert list(found.index) == ["download everything", "small", "quick", "worse", "fat"]
    assert found.iloc[:, 2:].to_numpy().tolist() == near(
        [
            [math.nan, 3.6e6, math.inf],
            [0.8e6, 0, 1e5],  # 10 s + 8 kbit / 100 kbit/s = 2 s + 808 kbit / 100 kbit/s
            [3.6e6, 1e5, 3.6e6],
            [1.6e6, math.nan, math.nan],
            [math.nan, math.nan, math.nan],
        ]
    )
    marks = curves(plots.response_time(cases).axes[0])
    assert marks["small"] == near([[0.8e6, 10.01]])
    assert marks["fat"] == []


@pytest.mark.parametrize("plot", [plots.message_bytes, plots.response_time])
def test_labels_do_not_collide(made_up, plot):
    file = made_up(*({"database_bytes": size, "hint_bytes": 99} for size in (4 * MIB, 64 * MIB)))
    figure = plot(frames.cases(file))
    figure.draw_without_rendering()
    for axes in figure.axes:
        for labels in axes.get_xticklabels(), axes.get_yticklabels():
            boxes = [label.get_window_extent() for label in labels]
            assert len(boxes) >= 2
            assert not any(one.overlaps(next_one) for one, next_one in pairwise(boxes))


def test_real_runs_give_every_plot_on_one_page(octopir, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "deck.toml").write_text(
        "database = {record_bytes = 64}\nscheme = {name = 'dpf'}\nrun = {threads = 1}\n"
        "sweep = {'database.records' = [512, 1024]}"
    )
    for ranks in 2, 4:
        octopir("run", "deck.toml", "-o", f"{ranks}.h5", ranks=ranks)
    assert main(["2.h5", "4.h5", "-o", "report.html", "--csv", "cases.csv"]) == 0

    page = Parsed(tmp_path / "report.html")
    assert "4 cases from 2 files. 4 of 4 records" in page.text
    assert len(page.addresses) == 10
    for address in page.addresses:
        image = base64.b64decode(address.removeprefix("data:image/svg+xml;base64,"), validate=True)
        assert ElementTree.fromstring(image).tag.endswith("svg")
    with (tmp_path / "cases.csv").open() as file:
        rows = [(row["ranks"], row["records"]) for row in csv.DictReader(file)]
    assert rows == [("2", "512"), ("2", "1024"), ("4", "512"), ("4", "1024")]


def test_users_text_stays_text(made_up, tmp_path):
    markup, formula = "</pre><script>alert(1)</script>", "=1+1;@A1"
    file = made_up({"scheme": r"$\frac$ <i>", "kernel": formula}, name="<u>.h5", deck=markup)
    page, table = tmp_path / "report.html", tmp_path / "cases.csv"
    assert main([str(file), "-o", str(page), "--csv", str(table)]) == 0
    parsed = Parsed(page)
    assert not {"script", "i", "u"} & set(parsed.tags)
    assert markup in parsed.text
    with table.open() as rows:
        assert next(csv.DictReader(rows))["kernel"] == "'=1+1;'@A1"


def test_a_page_of_failures_says_so_and_plots_nothing(made_up, tmp_path):
    file = made_up({"right": False, "status": "a wrong record"})
    assert main([str(file), "-o", str(tmp_path / "report.html")]) == 0
    page = Parsed(tmp_path / "report.html")
    assert "case 0 FAILED: a wrong record" in page.text
    assert page.addresses == []


def test_the_golden_file_gives_figures_for_a_paper(root, tmp_path, capsys):
    assert main([str(root / "tests/golden/results-v1.h5"), "--figures", str(tmp_path)]) == 0
    assert "no weak-scaling plot: run a deck" in capsys.readouterr().err
    pdf = (tmp_path / "phases.pdf").read_bytes()
    assert pdf.startswith(b"%PDF")
    assert b"/Type3" not in pdf


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["-o", "a.h5"], 2, "a.h5 holds results"),
        (["--csv", "b.h5"], 2, "b.h5 holds results"),
        (["-o", "both", "--csv", "./both"], 2, "cannot be both"),
        (["--csv", "absent/cases.csv"], 2, "absent/cases.csv: cannot write"),
        (["--csv", "/dev/full"], 4, "No space left"),
    ],
)
def test_a_bad_output_costs_no_file(
    made_up, tmp_path, monkeypatch, capsys, arguments, status, cause
):
    monkeypatch.chdir(tmp_path)
    saved = shutil.copy(made_up({}, name="a.h5"), tmp_path / "b.h5").read_bytes()
    assert main(["a.h5", *arguments]) == status
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert {p.name: p.read_bytes() for p in tmp_path.iterdir()} == {"a.h5": saved, "b.h5": saved}
