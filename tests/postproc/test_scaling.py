"""Scaling studies: their series, baselines and marks, and the filters and tables around them."""

import csv
import json
import re
import shutil
import subprocess

import pytest
from made_up import MIB, curves, made_up_files  # noqa: F401
from matplotlib.text import Text

from octopir import frames, plots
from octopir._report import main

SERVERS = {"chor": 2, "dpf": 2, "goldberg": 4, "simplepir": 1, "inspire": 1}


def run(scheme, ranks, answer, **changes):
    servers = SERVERS[scheme]
    turns = ranks < servers
    return changes | {
        **{"scheme": scheme, "ranks": ranks, "answer": answer, "servers": servers},
        **{"took_turns": turns, "ranks_per_server": ranks if turns else ranks // servers},
    }


GOLDBERG = [run("goldberg", 1, 8), run("goldberg", 2, 5), run("goldberg", 4, 16)]


def words_of(figure):
    return " ".join(" ".join(text.get_text().split()) for text in figure.findobj(Text))


def test_servers_side_by_side_are_not_the_baseline_of_servers_in_turn(made_up):
    cases = frames.cases(made_up(*GOLDBERG, run("goldberg", 8, 1, right=False)))
    figure = plots.strong_scaling(cases)
    assert curves(figure.axes[1])["goldberg, 64 MiB"] == [[1, 1], [2, 0.8]]
    words = words_of(figure)
    assert "goldberg (baseline: 1 rank, servers in turn)" in words
    assert "Left out, 1 case (goldberg on 4 ranks): the servers ran side by side" in words
    assert "Left out, 1 case (goldberg on 8 ranks): failed" in words


def test_along_ranks_the_time_is_that_of_all_the_servers(made_up):
    cases = frames.cases(made_up(*GOLDBERG))
    times, efficiencies = plots.strong_scaling(cases, "ranks").axes
    assert curves(times)["goldberg, 64 MiB"] == [[1, 32], [2, 20], [4, 16]]
    assert curves(efficiencies)["goldberg, 64 MiB"] == [[1, 1], [2, 0.8], [4, 0.5]]
    (gains,) = plots.speed_up(cases, "ranks").axes
    assert curves(gains)["goldberg, 64 MiB"] == [[1, 1], [2, 1.6], [4, 2]]
    assert (gains.get_xlabel(), times.get_ylabel()) == ("Ranks of the job", "Time of all answers")


def test_along_nodes_each_has_as_many_ranks(made_up):
    shapes = [(1, 1, 99), (4, 1, 8), (8, 2, 5), (16, 4, 4)]
    file = made_up(*(run("inspire", ranks, time, nodes=nodes) for ranks, nodes, time in shapes))
    study = plots.scaling(frames.cases(file), axis="nodes")
    assert study.points[["count", "efficiency"]].to_numpy().tolist() == [[1, 1], [2, 0.8], [4, 0.5]]
    assert set(study.points["baseline"]) == {"4 ranks on 1 node"}
    assert list(study.left_out["case"]) == [0]


def test_one_file_holds_a_strong_and_a_weak_study(made_up):
    grows = json.dumps({"database.bytes_per_rank": "64 MiB"})
    strong = [run("inspire", ranks, 8 / ranks) for ranks in (1, 2)]
    weak = [run("inspire", n, 1 + n, database_bytes=64 * MIB * n, settings=grows) for n in (1, 3)]
    cases = frames.cases(made_up(*strong, *weak))
    for is_weak, seconds, efficiency in (False, [8, 4], 1), (True, [2, 4], 0.5):
        study = plots.scaling(cases, is_weak)
        assert list(study.points["seconds"]) == seconds
        assert list(study.points["efficiency"]) == [1, efficiency]
        assert study.left_out.empty


def test_sizes_are_panels_and_a_scheme_keeps_its_look(made_up):
    shapes = [(s, r, size * MIB) for s in SERVERS for r in (4, 8) for size in (16, 1, 4)]
    cases = frames.cases(made_up(*(run(s, r, 1, database_bytes=size) for s, r, size in shapes)))
    figure = plots.strong_scaling(cases)
    titles = [axes.get_title() for axes in figure.axes]
    assert titles == [f"Database of {size} MiB" for size in (1, 4, 16)] + [""] * 3
    assert [len(axes.lines) for axes in figure.axes[:3]] == [5, 5, 5]

    fewer = cases[cases["scheme"] != "chor"].iloc[::-1]
    others = (plots.speed_up, plots.message_bytes, plots.response_time, plots.throughput_by_size)
    seen = {
        (scheme, line.get_color(), line.get_marker())
        for each in (figure, *(plot(fewer) for plot in others))
        for line in each.axes[0].lines
        if (scheme := line.get_label().partition(",")[0]) in SERVERS
    }
    assert [len(set(column)) for column in zip(*seen, strict=True)] == [5, 5, 5]
    assert len(seen) == 5


@pytest.fixture
def spoilt(made_up):
    marks = [(1, 0, 0), (2, 0, 1), (4, 1, 0)]
    return made_up(*(run("inspire", r, 1, oversubscribed=o, setup_cached=c) for r, o, c in marks))


def hollow_in(axes):
    lines = (line for line in axes.lines if line.get_markerfacecolor() == "white")
    return [x for line in lines for x in line.get_xdata() if x == x]


def test_spoilt_times_are_marked_in_figures(spoilt):
    cases = frames.cases(spoilt)
    scaling, setup = plots.strong_scaling(cases), plots.setup(cases)
    assert [hollow_in(axes) for axes in scaling.axes] == [[4], [4]]
    assert "hollow: oversubscribed" in words_of(scaling)
    assert hollow_in(setup.axes[0]) == [2]
    assert "hollow: partly from the cache" in words_of(setup)
    names = [label.get_text() for label in plots.throughput(cases).axes[0].get_yticklabels()]
    assert names == ["inspire, 1 rank", "inspire, 2 ranks", "inspire, 4 ranks, oversubscribed"]


def test_spoilt_times_are_marked_in_tables(spoilt, made_up, tmp_path, capsys):
    assert main([str(spoilt)]) == 0
    rows = capsys.readouterr().out.splitlines()[1:5]
    marks = [re.split("  +", row)[-1] for row in rows]
    assert marks == ["marks", "-", "cached set-up", "oversubscribed"]

    files = [str(spoilt), str(made_up({}, name="released.h5"))]
    assert main([*files, "--csv", str(tmp_path / "a.csv"), "--latex", str(tmp_path)]) == 0
    with (tmp_path / "a.csv").open() as file:
        marks = [row["oversubscribed"] + row["setup_cached"] for row in csv.DictReader(file)]
    assert marks == ["00", "01", "10", ""]
    table = (tmp_path / "cases.tex").read_text()
    assert "inspire, 2 ranks & 1,000 B & 24 B & 2.00 s{*} & 1.00 s &" in table
    assert r"4 & 4 & 1 & 1.00 s! & 1.00 & 25\% \\" in (tmp_path / "strong-scaling.tex").read_text()


def test_servers_in_turn_are_marked_in_tables(made_up, tmp_path):
    assert main([str(made_up(*GOLDBERG)), "--latex", str(tmp_path)]) == 0
    for name, cell in ("cases", "5.00 s"), ("strong-scaling", "5.00 s"), ("network", "2 ranks"):
        table = (tmp_path / f"{name}.tex").read_text()
        assert cell + r"\textasciitilde{} &" in table
        assert r"\textasciitilde{} in turns" in table
        assert r"16.0 s\textasciitilde" not in table


def test_the_network_plot_and_table_name_each_quickest_run(made_up, tmp_path):
    small = [run("inspire", 1, 4, database_bytes=MIB), run("chor", 2, 1, database_bytes=MIB)]
    file = made_up(*small, run("inspire", 1, 4), run("inspire", 4, 1))
    cases = frames.cases(file)
    words = words_of(plots.response_time(cases))
    assert "for 1 MiB, 256 B records: inspire on 1 rank; chor on 2 ranks." in words
    assert "for 64 MiB, 256 B records: inspire on 4 ranks." in words
    assert "from a run on 1 rank." in words_of(plots.response_time(cases[cases["ranks"] == 1]))
    assert main([str(file), "--latex", str(tmp_path)]) == 0
    assert "64.0 MiB & 256 B & inspire & 4 ranks &" in (tmp_path / "network.tex").read_text()


def test_one_size_for_a_rank_is_one_panel_whatever_the_servers(made_up):
    grows = json.dumps({"database.bytes_per_rank": "1 MiB"})
    shapes = [(scheme, n) for scheme in ("chor", "inspire") for n in (1, 2, 4)]
    file = made_up(*(run(s, n, n, database_bytes=n * MIB, settings=grows) for s, n in shapes))
    figure = plots.weak_scaling(frames.cases(file))
    _, efficiencies = figure.axes
    assert curves(efficiencies)["chor, 1 MiB a rank"] == [[1, 1], [2, 0.5]]
    assert curves(efficiencies)["inspire, 1 MiB a rank"] == [[1, 1], [2, 0.5], [4, 0.25]]
    words = words_of(figure)
    assert "The 2 servers of chor divide the job's ranks" in words
    assert "(chor on 1 rank): the servers took turns" in words


@pytest.mark.parametrize(("schemes", "lowest"), [(2, 1), (3, 8)])
def test_the_time_axis_makes_room_only_for_ideals_that_are_drawn(made_up, schemes, lowest):
    """No run gains from its ranks. The quickest pass takes 8 s, and the ideal falls to 1 s."""
    shapes = [(scheme, ranks) for scheme in list(SERVERS)[:schemes] for ranks in (4, 64)]
    times, _ = plots.strong_scaling(frames.cases(made_up(*(run(*s, 16) for s in shapes)))).axes
    assert lowest / 1.5 < times.get_ylim()[0] < lowest


@pytest.mark.parametrize(
    ("conditions", "numbers"),
    [
        (["scheme=dpf,inspire"], [1, 2]),
        (["scheme!=dpf", "ranks>=2"], [0]),
        (["database_bytes=1 MiB,4e6"], [0, 1]),
        (["database_bytes<4MB"], [0]),
        (["took_turns=true"], [1]),
        (["database.bytes=65536KiB"], [2]),
    ],
)
def test_where_chooses_cases(made_up, capsys, conditions, numbers):
    file = made_up(
        run("chor", 2, 1, database_bytes=MIB),
        run("dpf", 1, 1, database_bytes=4_000_000),
        run("inspire", 1, 1, settings='{"database.bytes": "64 MiB"}'),
    )
    assert main([str(file), *(f"--where={condition}" for condition in conditions)]) == 0
    assert [int(n) for n in re.findall(r"^(\d) ", capsys.readouterr().out, re.MULTILINE)] == numbers


@pytest.mark.parametrize(
    ("condition", "cause"),
    [
        ("rank=1", "did you mean 'ranks'?"),
        ("chor", "as in ranks=4"),
        ("ranks>many", "give a number"),
        ("scheme=ko", "no case is left"),
    ],
)
def test_a_bad_condition_is_refused(made_up, tmp_path, capsys, condition, cause):
    assert main([str(made_up({})), "--where", condition, "--csv", str(tmp_path / "a.csv")]) == 2
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "a.csv").exists()


@pytest.fixture
def awkward_tables(made_up, tmp_path):
    names = ["[1]\\input{x} 5% $&#_^~", '*--<|>`"\n中']
    file = made_up(*({"scheme": name, "ranks": ranks} for name in names for ranks in (1, 2)))
    assert main([str(file), "--latex", str(tmp_path / "tables")]) == 0
    return sorted((tmp_path / "tables").iterdir())


def test_users_text_stays_text_in_latex(awkward_tables):
    assert [path.stem for path in awkward_tables] == ["cases", "network", "strong-scaling"]
    for path in awkward_tables:
        text = path.read_text(encoding="ascii")
        assert r"{[}1]\textbackslash{}input\{x\} 5\% \$\&\#\_\textasciicircum{}" in text
        assert r"{*}-{}-\textless{}\textbar{}\textgreater{}" in text
        assert r"\textbackslash{}n\textbackslash{}u4e2d" in text


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex, with booktabs")
def test_latex_takes_the_tables(awkward_tables, tmp_path):
    tables = (rf"\begin{{table}}\input{{tables/{p.stem}}}\end{{table}}" for p in awkward_tables)
    head = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    (tmp_path / "paper.tex").write_text(head + "".join(tables) + r"\end{document}")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, check=False)
    assert done.returncode == 0, done.stdout


def test_one_job_and_one_report_give_both_studies_of_three_schemes(octopir, root, tmp_path):
    deck = (root / "inputs/scaling.toml").read_text()
    (tmp_path / "deck.toml").write_text(
        deck.replace("64 MiB", "1 MiB").replace("16 MiB", "256 KiB")
    )
    octopir("run", "deck.toml", "-o", "scaling.h5", "--set=run.repeat=1", ranks=4)
    assert main([str(tmp_path / "scaling.h5"), "--latex", str(tmp_path)]) == 0
    cases = frames.cases(tmp_path / "scaling.h5")
    assert cases[["oversubscribed", "setup_cached"]].isin([0, 1]).all(axis=None)
    schemes = ("chor", "dpf", "simplepir")
    for weak, name, size in (False, "strong", "1 MiB"), (True, "weak", "256 KiB a rank"):
        table = (tmp_path / f"{name}-scaling.tex").read_text()
        assert all(f"\n{scheme}, {size} &" in table for scheme in schemes)
        assert "Left out, 2 cases (chor on 1 rank; dpf on 1 rank): the servers took turns" in table
        study = plots.scaling(cases, weak, "ranks")
        assert study.left_out.empty
        counts = study.points.groupby("series")["count"].agg(list).to_dict()
        assert counts == {f"{scheme}, {size}": [1, 2, 4] for scheme in schemes}
