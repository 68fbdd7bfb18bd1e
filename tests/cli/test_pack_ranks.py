"""pack on several threads and ranks makes the file, and the report, that it makes alone."""

import random

import pytest

# What release 0.1.0 makes of `table(300_000)`: four tables, in two stretches of the payload.
RELEASED_DIGEST = "e0fc9f2d608c6f4c898b2512e63b6166dbc8379a9b7a8a338ece700fe8657a6a"


def table(rows):
    draw = random.Random(rows)
    lines = (f"{draw.getrandbits(22):x},{'v' * draw.randrange(60)}\n" for _ in range(rows))
    return "key,value\n" + "".join(lines)


def pack(octopir, name, *options, **how):
    done = octopir("pack", "t.csv", "--key", "key", *options, "-o", name, **how)
    return done.stdout.decode().replace(name, "NAME")


def test_threads_and_ranks_keep_the_released_digest(octopir):
    (octopir.directory / "t.csv").write_text(table(300_000))
    alone = pack(octopir, "1.h5", env={"OMP_NUM_THREADS": "1"})
    assert RELEASED_DIGEST in alone
    assert pack(octopir, "2.h5", env={"OMP_NUM_THREADS": "3"}) == alone
    assert pack(octopir, "3.h5", ranks=3) == alone
    octopir("info", "3.h5", "--check")
    assert sorted(path.name for path in octopir.directory.iterdir()) == [
        "1.h5",
        "2.h5",
        "3.h5",
        "t.csv",
    ]


def test_blocks_longer_than_a_span_on_two_ranks(octopir):
    rows = "".join(f"k{i},{chr(97 + i) * (700_000 + 90_000 * i)}\n" for i in range(14))
    (octopir.directory / "t.csv").write_text("key,value\n" + rows)
    assert pack(octopir, "2.h5", ranks=2) == pack(octopir, "1.h5")
    octopir("info", "2.h5", "--check")


def test_lines_from_standard_input_on_two_ranks(octopir):
    reports = [
        octopir("pack", "-", "-o", "l.h5", stdin=b"one\ntwo\n", ranks=ranks).stdout
        for ranks in (None, 2)
    ]
    assert reports[0] == reports[1]


@pytest.mark.parametrize(
    ("text", "output", "cause"),
    [('key,value\na,"open\n', "t.h5", "quote"), ("key,value\na,1\n", "t.csv", "t.csv")],
)
def test_bad_input_is_told_once_and_leaves_nothing(octopir, text, output, cause):
    (octopir.directory / "t.csv").write_text(text)
    assert cause in octopir.refuses("pack", "t.csv", "--key", "key", "-o", output, ranks=2)
    assert [path.name for path in octopir.directory.iterdir()] == ["t.csv"]
