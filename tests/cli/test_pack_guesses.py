"""No row is lost to a guess: pack reads it right, or says what it doubts and what settles that."""

import csv
import io
import random
import re
import subprocess

import pytest
from databases import pack, read_database, refuses_to_write

HASHES = [f"{random.Random(i).getrandbits(160):040X}" for i in range(300)]
HOSTS = (
    b"# A list\n0.0.0.0 ads.example\n0.0.0.0  two.example\n\t\n#\n"
    b"::1\tone.example other.example third.example\n"
    b"0.0.0.0 note.example\t# tracker\n#0.0.0.0 off.example\n"
)
ZONES = b"# a table\n#code\tplace\tzone\nAA\tnorth\tA/One\n# between\nBB\tsouth\tA/Two\n# END\n"
SHORT_STRAY = b'id\ttitle\tnote\n1\t"Heroes\n2\tAbbey Road\tx\n3\tSingle 12"\ty\n4\ta\tb\n5\ta\tb\n'
SHORT_ROWS = b"host,why,n\n" + b"".join(b"h%d.x,a\nk%d.x,a,1\n" % (i, i) for i in range(40))
JOINED = ["\u0645\u06cc\u200c\u0631\u0648\u0645", "\u0d28\u0d4d\u200d", "👩\u200d🔬"]
STRAY = b'id\ttext\n1\t"Hello, she began.\n2\tplain\n3\tand so it ended."\n4\tlast\n'


def lines(*texts):
    return "".join(text + "\n" for text in texts).encode()


def warnings(database):
    return [line for line in database.error.splitlines() if "warning" in line]


def keys_of(database):
    return sorted(key.decode() for key in database.keys)


@pytest.mark.parametrize(
    ("text", "options", "keys"),
    [
        (
            b"fe80::1\nfe80::2\n2001:db8::/32\n",
            "--key 1 --no-header",
            "2001:db8::/32 fe80::1 fe80::2",
        ),
        (b"2001:db8::1\n10.0.0.1\n2001:db8::2\n", "--key 1", "10.0.0.1 2001:db8::1 2001:db8::2"),
        (b"2024-05-01T10:00:00\n", "--key 1 --no-header", "2024-05-01T10:00:00"),
        (b'id\ttext\n1\t"Hello" she said\n2\tb\n', "--key id", "1 2"),
        (STRAY, "--key id --quotes none", "1 2 3 4"),
        (STRAY, "--key id --quotes rfc", "1 4"),
        (b'id,x,y\n1,a,"two\nlines, and more"\n', "--key id", "1"),
        (b'x,id\n"say \\"a\\", b",1\nc\\,d,2\n', "--key id --quotes backslash", "1 2"),
        (b"a\r\nb\r\n\x1a", "--key 1", "a b"),
        (b"a\r\nb\r\n\x1a\r\n", "--key 1", "a b"),
        (b"a,b\nc,d\n", "--key 1 --format lines --separator none", "a,b c,d"),
        (b"a,b\nc\nd\n", "--key 1 --format lines", "a,b c d"),
        (b"1.1.1.1 a 2020\n2.2.2.2 b 2021-05-01\n", "--key 2 --no-header --separator space", "a b"),
        (lines(*JOINED), "--key 1", " ".join(sorted(JOINED))),
        (b'id,x,y\n1,a,"Room 7,\nMain St, North, 2\nOslo"\n', "--key id", "1"),
        (b"x,id\r\n1,a\r\n2,b\x1a", "--key id", "a b"),
        (ZONES, "--key zone --comment #", "A/One A/Two"),
        (ZONES, "--key 3 --comment # --header-row 2", "A/One A/Two"),
        (ZONES, "--key z --comment # --columns c,p,z", "A/One A/Two"),
        (b'"Sales,May\nby,day\nid,x\na,b\n', "--key id --header-row 3", "a"),
        (b"a,b\nc,d\n", "--key y --header-row 1 --columns x,y", "d"),
        (
            b"; list\n10.0.0.0/8 ; why\nhttp://a/;b\n",
            "--key 1 --format lines --comment ;",
            "10.0.0.0/8 http://a/;b",
        ),
        (b"rgb,name\n#f00,red\n", "--key rgb --comment none", "#f00"),
        (b"  id   n\n  a \t 1 \n  b    2\n", "--key id --separator whitespace", "a b"),
    ],
)
def test_read_right_with_no_warning(octopir, text, options, keys):
    database = pack(octopir, text, *options.split())
    assert keys_of(database) == keys.split()
    assert warnings(database) == []


@pytest.mark.parametrize(
    ("text", "column", "line", "keys"),
    [
        (b"host,why,,\na.x,ads,,\nb.x,ads,,\nc.x,ads,,later\n", 1, 1, "a.x b.x c.x"),
        (b"host,,,\na.x,b,c,d\nb.x,b,c,d\n", 1, 1, "a.x b.x"),
        (b"Sales,May,,\nid,a,b,c\n1,x,y,z\n2,x,y,z\n", 1, 2, "1 2"),
        (b",host\n0,a.x\n1,b.x\n", 2, 1, "a.x b.x"),
        # These have no header, and look just like those that have.
        (b"alice,NA\nbob,12\ncarol,13\n", 1, 1, "bob carol"),
        (b"localhost,blocked\nevil.x,malware\nbad.x,phish\n", 1, 1, "bad.x evil.x"),
        (b"ab12cd,trojan\n1a2b3c,worm\n0badf0,spy\n", 1, 1, "0badf0 1a2b3c"),
        (b"mallory,,,\nbob,x,NA,a\ncarol,y,2,b\ndan,z,3,c\n", 1, 2, "carol dan"),
    ],
)
def test_a_header_that_no_name_found_is_in_doubt(octopir, text, column, line, keys):
    guessed = pack(octopir, text, "--format", "csv", "--key", column)
    (warning,) = warnings(guessed)
    assert "--no-header" in warning and f"--header-row {line}" in warning
    stated = pack(octopir, text, "--key", column, "--header-row", line)
    assert (keys_of(stated), stated.digest, stated.error) == (keys.split(), guessed.digest, "")


@pytest.mark.parametrize(
    ("text", "options", "said"),
    [
        (b"ann,,,\nbob,x,NA,a\ncy,y,2,b\ndan,z,3,c\n", "--format csv", "skipped 1 row .* line 1"),
        (SHORT_STRAY, "--key id", r"quotes join lines .*\(line 2: "),
        (b'id,x\n1,a,"so\n2,b\nends"\n', "--key id", r"quotes join lines .*\(line 2: "),
        (SHORT_ROWS + b"z.x;phish, bad\n", "--key host", "another separator .*line 82"),
        (b"a.x\nb.x#why\n", "--key 1 --comment #", "comment's mark.*line 2"),
        (b"ann,x\nbob,y\n", "--key 1 --format lines", "whole line .*line 1.* --separator none"),
        (b"10.0.0.1 spam\n", "--key 1 --format lines", "whole line .*line 1.* --separator none"),
        (lines("a\u3000", "b\u202f", "c\u3000d"), "--key 1", "2 rows .* ends with a space"),
        (lines("a\u200db", "c\u2028d", "e\u0085", "f\u2060"), "--key 1", "4 rows .* unseen"),
        (b"ann,red\nbob,blue\n", "--format csv --key 1", "took line 1 .* --no-header"),
        (b"a.x,ads\nb.x,ads\n", "--format csv", "took line 1 .* --no-header"),
        (b"Pets\nname,kind\nrex,dog\n", "--key 2", "skipped 1 row .* in line 1.* --header-row"),
        (b"a.x,,\nhost,why,when\nb.x,ads,now\n", "--key host", "skipped 1 row .* in line 1"),
        (STRAY, "--key id", r"quotes join lines .*\(line 2: .* --quotes none"),
        (b'id,x\n"a,b" c,d\n', "--key x", "text after the closing quote .*line 2"),
        (b"id,x\n" + b"1,a\n" * 300 + b"2;b\n", "--key id", "without the separator.*line 302"),
        (b"id,x\n1,a\n2;3,5\n4,b\n5,c\n", "--key id", "another separator would fit .*line 3"),
        (b"id,x,y\n1,a,b\n2a,b\n3,a,b\n", "--key id", "fewer fields .*line 3"),
        (b"id,x\n1,a2,\n3,c\n4,d\n", "--key id", "more fields than its header.*line 2"),
        (b"a,b;1\nc,d;2\ne,f;3\ng,h\n", "--key 1 --no-header", "comma .* or by semicolon"),
        (b"a\n" * 300 + b"b;1\n", "--key 1", "whole line is the key.*line 301.* --separator"),
        (b"ab 1\ncd 2\n", "--key 1", "whole line is the key.*line 1.* whitespace"),
        (b"abc:1:x\ndef:2:y\nfe80::1\n", "--key 1 --no-header", "cut at its colons.*line 3"),
        (ZONES, "--key zone", "skipped as a comment .*line 4.* --comment '#'"),
        (b"a\n#b\n", "--key 1", "'#' at the start, kept as data .*line 2.* --comment '#'"),
        (b"::1  a\n", "--format lines --key 2 --separator _", "line 1.* --separator whitespace"),
        (b"::1 a#b\n", "--format lines --key 2 --separator space --comment #", "comment's mark"),
        (b'a\n"b"\n', "--key 1", "quote left on it .*line 2"),
        (b"a\n'007\n", "--key 1", "quote left on it .*line 2"),
        (b'a\n100"two\n', "--key 1", "quote left on it .*line 2"),
        (b"id,x\n1.0,a\n2.0,b\n", "--key id", "whole number with '.0'.*line 2"),
        (b"id,x\n1,a2,", "--key id", "more fields than its header.*line 2"),
        (b"a\nb # why\n", "--key 1", "comment left on it .*line 2.* --comment"),
        (b"a\nb\rc\n", "--key 1", "line break.*line 2"),
        (lines("a", "b\u00adc"), "--key 1", "unseen.*line 2"),
        (lines("한", "\u1112\u1161\u11ab"), "--key 1", "1 row .* Unicode form .*line 2"),
        (lines("Å", "\u212b"), "--key 1", "1 row .* Unicode form .*line 2"),
        (lines("1e5", "4.5E+15", "2-Sep", '="007"', "2-Se"), "--key 1", "3 rows .* spreadsheet"),
    ],
)
def test_a_doubt_names_its_line_and_its_remedy(octopir, text, options, said):
    database = pack(octopir, text, *(word.replace("_", " ") for word in options.split()))
    assert re.search(said, "\n".join(warnings(database))), database.error


@pytest.mark.parametrize(
    ("text", "options", "said"),
    [
        (b'id,x\n1,"a \\"b\\" c"\n', "--key id", "line 2 of in has a backslash before a quote"),
        (b'id\tx\n1\t"a\n2\t"b"\n', "--key id", "--quotes none"),
        (b"x,id\na,b\n; end\n", "--key id", "--comment"),
        (b"id,x\n\n1,a\n", "--header-row 2", "line 2 of in is empty"),
        (b"id,x\n1,a\n", "--header-row 9", "line 9 of in is empty, missing"),
        (b"a\n", "--header-row 1 --no-header", "not both"),
        (b"a\n", "--quotes single", "rfc, none or backslash"),
        (b"a\n", "--format lines --columns a", "leave --columns out"),
        (b"a,b\n", "--columns x,y --key z", "no column 'z'"),
        (b"# all\n", "--key 1 --comment #", "in is empty"),
    ],
)
def test_refusals(octopir, tmp_path, text, options, said):
    (tmp_path / "in").write_bytes(text)
    assert said in refuses_to_write(octopir, "pack", "in", *options.split())


@pytest.mark.parametrize("options", ["--no-header", "--format lines --separator :"])
@pytest.mark.parametrize("odd", [0, 3, 250])
def test_one_odd_line_in_a_list_of_hashes(octopir, odd, options):
    rows = [f"{key}:{i}" for i, key in enumerate(HASHES)]
    rows[odd : odd + 2] = [rows[odd] + rows[odd + 1]]
    database = pack(octopir, lines(*rows), "--key", 1, *options.split())
    assert keys_of(database) == sorted(set(HASHES) - {HASHES[odd + 1]})
    (warning,) = warnings(database)
    assert "lines are joined" in warning and f"line {odd + 1}: " in warning


def test_a_list_of_hashes_gives_its_lines_back(octopir):
    options = ["--format", "lines", "--key", 1, "--separator", ":", "--ignore-case"]
    pack(octopir, f"{HASHES[0]}:7\r\n{HASHES[1]}:8\r\n".encode(), *options)
    assert octopir("get", "db.h5", "--key", HASHES[1].lower()).stdout == lines(f"{HASHES[1]}:8")


@pytest.mark.parametrize("form", ["--format=lines", "--no-header"])
def test_a_hosts_file(octopir, form):
    database = pack(octopir, HOSTS, form, "--key", 2, "--separator", "whitespace", "--comment", "#")
    assert keys_of(database) == ["ads.example", "note.example", "one.example", "two.example"]
    names = [re.search("line 6 also names '(.*)'", line)[1] for line in warnings(database)]
    assert names == ["other.example", "third.example"]


def test_a_list_of_passwords_is_kept_whole(octopir):
    words = ["#secret", "a,b", "one", "pass #1", "two"]
    database = pack(octopir, lines(*words), "--format", "lines", "--key", 1, "--comment", "none")
    assert (keys_of(database), database.error) == (words, "")


def test_every_line_is_accounted_for(octopir):
    text = b'sep=;\nTitle\n\n# why\nid;x\n1;"a\nb"\n;\n# more\n2;c'
    table = pack(octopir, text, "--key", "id", "--comment", "#").table
    assert "lines      10: 3 packed, 1 header, 4 comment, 2 empty\n" in table


def test_comments_among_lines_without_keys(octopir):
    assert pack(octopir, b"a\n# b\n\nc\n", "--comment", "#").records == [b"a", b"", b"c"]


def test_zones_by_name(octopir, zones):
    rows = (zones / "zone.tab").read_text().splitlines()
    names = sorted(row.split("\t")[2] for row in rows if not row.startswith("#"))
    options = ["--comment", "#", "--columns", "code,place,zone,note", "--key", "zone"]
    database = pack(octopir, zones / "zone.tab", *options)
    assert (keys_of(database), warnings(database)) == (names, [])
    assert "mend" not in database.error


def test_a_deck_has_the_options(octopir, tmp_path):
    (tmp_path / "t").write_bytes('"Title\na,b\n; no\n"é,1\n'.encode("latin-1"))
    (tmp_path / "d.toml").write_text(
        "scheme.name = 'chor'\nquery.keys = ['\"é']\n[database]\npath = 't'\nkey = 'x'\n"
        "header_row = 2\ncolumns = ['x', 'y']\nquotes = 'none'\ncomment = ';'\nencoding = 'latin1'"
    )
    assert "1 packed, 1 header, 2 comment" in octopir("run", "d.toml", "-o", "r.h5").error


# What version 0.1.0 printed. Servers that pack their own copies must agree across versions.
RELEASED = [
    (
        b'Report,May,,\r\n\r\nid;a;b;c\r\n1;x;"y;\r\nz";\r\n2;;;5" disk\r\n',
        "--key id",
        "bcc755a18c546e81",
    ),
    (b"Sales,May,,,\nid,a,b,c,\n1,x,y,z,\n2,x,,,\n", "--format csv", "8376c55848172a01"),
    (b'id, name\n1, "a, b"\n2, c \n', "--key NAME", "bcda97977186df87"),
    (b"# made today\n#id|x\n#1|a\n2|b,c\n", "--key id", "7f12b0f8c1409418"),
    ("sep=:\nid:x\né:1\n".encode("utf-16-be"), "--key 1 --format csv", "f6b99ecf5bfd3c3c"),
    (
        lines(*(f"{key}:{i}" for i, key in enumerate(HASHES))),
        "--key 1 --no-header --ignore-case",
        "2c7da330a45d6813",
    ),
    (b'a:1\rB:"2\r\rb:3', "--format lines --key 1 --separator : --ignore-case", "9f147a7cf0ecb693"),
    (b"\xef\xbb\xbfone\r\n \r\n#two\n\xff\n", "--key 1", "ba0431209ba17f9b"),
    (b"one\r\n\r\n#two\r\n", "", "c9d36206c256501f"),
]


@pytest.mark.parametrize(("text", "options", "digest"), RELEASED)
def test_digests_are_those_of_the_first_release(octopir, text, options, digest):
    assert pack(octopir, text, *options.split()).digest[:16] == digest


# Random tables, in random dialects, with random damage

WORDS = ["red", "ann", "oak", "Zoë", "sun", "ads", "fox", "ice"]
KEYS = [
    lambda draw, i: str(100 + i),
    lambda draw, i: f"{draw.choice(WORDS)}{i}.example",
    lambda draw, i: HASHES[i],
    lambda draw, i: f"2001:db8::{i + 1:x}",
    lambda draw, i: draw.choice(WORDS) + "".join(chr(97 + int(digit)) for digit in str(i)),
]
CELLS = [
    lambda draw: draw.choice(WORDS),
    lambda draw: str(draw.randrange(1000)),
    lambda draw: draw.choice(["", "", "", "later"]),
    lambda draw: draw.choice(["a, b", "c;d", 'say "e"', "f|g", "two\nlines", "1,5", "# 7", "h"]),
]


def random_file(draw):
    """Its text, the options of someone who knows little but the key's column, and its keys."""
    width, separator = draw.randint(1, 5), draw.choice(",;\t|")
    column, key = draw.randrange(width), draw.choice(KEYS)
    makers = [draw.choice(CELLS) for _ in range(width)]
    keys = [key(draw, i) for i in range(draw.choice([2, 3, 6, 20, 260]))]
    rows = [[k if c == column else makers[c](draw) for c in range(width)] for k in keys]
    names = ["id" if c == column else draw.choice(["", f"col{c}", f"col{c}"]) for c in range(width)]
    quoting = draw.choice([csv.QUOTE_MINIMAL] * 3 + [csv.QUOTE_ALL])

    def saved(row, delimiter=separator):
        text = io.StringIO()
        csv.writer(text, delimiter=delimiter, quoting=quoting).writerow(row)
        return text.getvalue().removesuffix("\r\n")

    body = [saved(row) for row in rows]
    damage = draw.choice([None, "separator", "quotes", "joined", "comment", "blank", "note"])
    at = draw.choice([0, len(body) - 2, draw.randrange(len(body) - 1)])
    if damage == "separator":
        body[at] = saved(rows[at], draw.choice(",;\t|".replace(separator, "")))
    elif damage == "quotes":
        cell = draw.randrange(width)
        for i, text in (at, '"so'), (draw.randrange(at + 1, len(body)), 'ends"'):
            plain = [k if c == column else "x" for c, k in enumerate(rows[i])]
            plain[cell] = text
            if text == '"so' and draw.random() < 0.5:  # in a short row
                del plain[max(cell, column) + 1 :]
            body[i] = separator.join(plain)
            if cell == column:
                keys[i] = text
    elif damage == "joined" and width > 1 and len(body) > 2:  # or nothing could show it
        body[at : at + 2] = [body[at] + body[at + 1]]
    elif damage in {"comment", "blank", "note"}:
        body.insert(at, {"comment": "# a, b; c", "blank": "", "note": "see below"}[damage])

    has_header = draw.random() < 0.7
    top = draw.choice(
        [[], [], ["Report"], ["# made: today"], [saved(["May"] + [""] * (width - 1))]]
    )
    top = [*top, saved(names)] if has_header else []
    options = ["--key", "id" if has_header and draw.random() < 0.5 else column + 1]
    options += ["--no-header"] if not has_header and draw.random() < 0.7 else []
    options += ["--header-row", len(top)] if has_header and draw.random() < 0.5 else []
    text = draw.choice(["\n", "\r\n"]).join([*top, *body]) + draw.choice(["", "\n", "\r\n\x1a"])
    return text.encode(draw.choice(["utf-8", "utf-8", "utf-8-sig", "utf-16"])), options, keys


def check_random_files(octopir, seeds):
    quiet = 0
    for seed in seeds:
        text, options, keys = random_file(random.Random(seed))
        (octopir.directory / "db.h5").unlink(missing_ok=True)
        command = octopir.command("pack", "-", "--format", "csv", "-o", "db.h5", *options)
        done = subprocess.run(
            command, input=text, cwd=octopir.directory, capture_output=True, check=False
        )
        assert done.returncode in {0, 2}, (seed, done.stderr)
        # The warning of a record's size says nothing of a misreading.
        if done.returncode == 2 or re.search(rb"warning: .*line \d+", done.stderr):
            continue
        quiet += 1
        found = keys_of(read_database(octopir.directory / "db.h5"))
        assert set(keys) <= set(found), (seed, options, text[:400])
    # To warn of everything would pass too.
    assert quiet > len(seeds) / 5


def test_no_key_goes_missing_without_a_warning(octopir):
    check_random_files(octopir, range(150))


@pytest.mark.full
def test_no_key_goes_missing_in_many_more_files(octopir):
    check_random_files(octopir, range(150, 3000))
