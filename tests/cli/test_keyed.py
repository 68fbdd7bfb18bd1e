"""Packing tables and lists by key, and looking keys up. Python's csv module is the reference."""

import csv
import io
import json
import random
import resource
import shutil
from pathlib import Path

import h5py
import pytest
from databases import FOLDING, MIB, info, pack, peak_bytes, read_database, refuses_to_write

TABLE = [
    ["id", "name", "note"],
    ["007", "James Bond", 'says "shaken", twice'],
    ["42", "Ada", ""],
    ["7", "Zoë 🐙", "two\r\nlines"],
    ["42", "Alan", "a;b|c\td"],
    ['5" disk, old', "=1+1", "last"],
]
LIST = b"5BAA61E4:3861493\r\n7C4A8D09:24230577\r\n"


def saved(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def stored(rows, column):
    """What each key should give."""
    found = {}
    for row in rows:
        key = row[column].encode()
        found[key] = found.get(key, b"") + saved([row]).removesuffix("\r\n").encode() + b"\n"
    return found


def by_key(database):
    return dict(zip(database.keys, database.records, strict=True))


CLEAN = saved(TABLE)
ROWS = stored(TABLE[1:], 0)


def with_endings(ending):
    return "".join(saved([row]).removesuffix("\r\n") + ending for row in TABLE)


# Files as people save them

SAVED = {
    "LF": with_endings("\n"),
    "CR": with_endings("\r"),
    "no last ending": CLEAN.rstrip(),
    "semicolons": saved(TABLE, delimiter=";"),
    "bars": saved(TABLE, delimiter="|"),
    "Excel's sep line": "sep=;\r\n" + saved(TABLE, delimiter=";"),
    "all quoted": saved(TABLE, quoting=csv.QUOTE_ALL),
    "spaces after commas": saved(TABLE, quoting=csv.QUOTE_ALL).replace('","', '", "'),
    "a byte order mark": "\ufeff" + CLEAN,
    "UTF-16 with tabs": saved(TABLE, delimiter="\t").encode("utf-16"),
    "UTF-16 with no mark": CLEAN.encode("utf-16-be"),
    "empty rows": saved([[], *TABLE[:3], ["", "", ""], [" "], *TABLE[3:], [], []]) + "\x1a",
    "a title": saved([["Agents"], ["As of May", "", ""], [], *TABLE]),
    "the key's name as the title": "ID\n" + CLEAN,
    "comments": "# exported today\n#\n" + CLEAN,
    "the header as a comment": "# " + CLEAN,
    "a loose header": CLEAN.replace("id,name", " ID ,Name"),
    "a last separator": saved([[*row, ""] for row in TABLE]),
}


@pytest.mark.parametrize("way", SAVED)
def test_every_way_to_save_a_table_gives_the_same_rows(octopir, way):
    text = SAVED[way] if isinstance(SAVED[way], bytes) else SAVED[way].encode()
    for key, doubts in ("id", 0), (1, 1):
        database = pack(octopir, "-", "--format", "csv", "--key", key, stdin=text)
        assert by_key(database) == ROWS
        warnings = [line for line in database.error.splitlines() if "warning" in line]
        assert ["--header-row" in line for line in warnings] == [True] * doubts


def test_pack_says_what_it_found(octopir):
    table = pack(octopir, SAVED["semicolons"].encode(), "--key", "NAME").table
    assert table.splitlines()[:4] == [
        "separator  semicolon (';')",
        "header     'id', 'name' and 'note'",
        "key        column 2, 'name'",
        "first key  'James Bond'",
    ]


def test_rows_without_a_key_are_records(octopir, tmp_path):
    (tmp_path / "t.CSV").write_bytes(SAVED["bars"].encode())
    assert pack(octopir, "t.CSV").records == [stored([row], 0).popitem()[1] for row in TABLE[1:]]


def test_characters_and_rows_that_span_two_reads(octopir):
    rows = [[str(i), "🐙" * 4000 + '\n"é'] for i in range(40)]
    for encoding, padding in ("utf-8", ""), ("utf-16", ""), ("utf-16", " "):
        text = saved([["id" + padding, "text"], *rows]).encode(encoding)
        assert by_key(pack(octopir, text, "--key", "id")) == stored(rows, 0)


@pytest.mark.parametrize(
    ("text", "options", "rows"),
    [
        (b'a\r\n\r\n"b\n\xff\na', [], {b"a": b"a\na\n", b'"b': b'"b\n', b"\xff": b"\xff\n"}),
        ("é\r\n".encode("utf-16"), [], {"é".encode(): "é\n".encode()}),
        (b"a\rb\r", [], {b"a": b"a\n", b"b": b"b\n"}),
        (
            b'a:"1\r\nb\r\n',
            ["--format", "lines", "--separator", ":"],
            {b"a": b'a:"1\n', b"b": b"b\n"},
        ),
        (LIST, ["--no-header"], stored([["5BAA61E4", "3861493"], ["7C4A8D09", "24230577"]], 0)),
        (b"http://a\nftp://b\n", ["--no-header"], stored([["http://a"], ["ftp://b"]], 0)),
        (b"0a:1b:2c\n3d:4e:5f\n", ["--no-header"], stored([["0a:1b:2c"], ["3d:4e:5f"]], 0)),
    ],
)
def test_lists(octopir, text, options, rows):
    assert by_key(pack(octopir, text, "--key", 1, *options)) == rows


@pytest.mark.parametrize(
    ("text", "options", "said"),
    [
        (LIST, ["--key", 1], "if that separates columns, give it as --separator"),
        (LIST, ["--key", 1, "--format", "csv"], "if that row is data, give --no-header"),
        (b"id,x\n1,a\n,b\n,c\n", [], "2 rows whose key is empty (line 3: ',b')"),
        (
            b"id,x\n1,a\n2 ,b\n",
            [],
            "ends with a space, which a lookup must give too (line 3: '2 ')",
        ),
        ("id,x\n1,a\n\ufeff2,b\n".encode(), [], "a character that is unseen"),
        ("id,x\ne\u0301,a\n".encode(), [], "(NFD)"),
        (b"id,x\n1,a,b\n2,c\n3,d\n", [], "1 row with more fields than its header"),
        (b"id,x\n1,a\nid,x\n", [], "1 row like its header"),
        (b"Title\nid,x\n1,a\n", [], "skipped 1 row above the header, from 'Title'"),
        (b"id,x\n1,a\n" + b"2,b\n" * 200, [], "the key '2' has 800 B"),
        (b"caf\xe9\n", ["--key", 1], "only by the same bytes (line 1: 'caf\\xe9')"),
    ],
)
def test_what_may_be_a_mistake_is_named(octopir, text, options, said):
    assert said in pack(octopir, text, *(options or ["--key", "id"])).error


@pytest.mark.parametrize(
    ("text", "options", "said"),
    [
        (b"", ["--key", "id"], "in is empty"),
        (b"\n\r\n", ["--key", 1], "in is empty"),
        (b"id,x\n", ["--key", "id"], "a header and no other row"),
        (b"name,x\na,b\n", ["--key", "nmae"], "has 'name' and 'x'; did you mean 'name'?"),
        (b"id,x\na,b\n", ["--key", 0], "a number from 1"),
        (b"id,x\na,b\n", ["--key", 3], "no column '3'"),
        (b"id,id\na,b\n", ["--key", "id"], "columns 1 and 2 of in are both called 'id'"),
        (b"Sales,May\nid,x\na,b\n", ["--key", "id"], "give --header-row 2"),
        (b"x,id\na,b\nc\n", ["--key", "id"], "line 3 of in has 1 field"),
        (b"1;2,5\n2;3,5\n", ["--key", 1, "--no-header"], "say which with --separator"),
        (b'id,x\n1,a\n2,"b\n3,c\n', ["--key", "id"], "from line 3 of in has a quote that is not"),
        (b'id,x\n1,"a\n2,"b"\n', ["--key", "id"], "line 3 of in has text after the closing quote"),
        (b"id,x\n1,a\n2,caf\xe9\n", ["--key", "id"], "line 3 of in is not UTF-8"),
        ("id,x\n1,a\n".encode("utf-16")[:-1], ["--key", "id"], "line 2 of in is cut short"),
        (b"a\n", ["--key", "id", "--no-header"], "give --key a number"),
        (b"a\n", ["--key", 2, "--format", "lines"], "a line is one column"),
        (b"a\n", ["--key", 1, "--separator", "::"], "give one character"),
        (b"a\n", ["--ignore-case"], "give --key"),
        (b"a\n", ["--key", 1, "--record-bytes", 1], "has no columns"),
    ],
)
def test_bad_tables_and_options(octopir, tmp_path, text, options, said):
    (tmp_path / "in").write_bytes(text)
    assert said in refuses_to_write(octopir, "pack", "in", *options)


# Lookups


@pytest.fixture
def golden(root):
    return root / "tests/golden/database-v1-keyed.h5"


def test_the_golden_file(octopir, golden):
    rows = TABLE + [[f"Key {i}", "x" * (i % 23), ""] for i in range(100)]
    options = ["--key", "id", "--ignore-case"]
    assert pack(octopir, saved(rows).encode(), *options).digest == read_database(golden).digest
    shown = info(octopir, golden)
    assert (shown["records"], shown["keys"], shown["lookup_bytes"]) == (105, 104, 2 * 256)
    assert octopir("get", golden, "--key", "KEY 1").stdout == b"Key 1,x,\n"


def test_get(octopir):
    pack(octopir, CLEAN.encode(), "--key", "id")
    for key in b"007", b"7", b"42":
        assert octopir("get", "db.h5", "--key", key.decode()).stdout == ROWS[key]
    key = b'5" disk, old'
    assert octopir("get", "db.h5", "--key", "-", stdin=key, ranks=3).stdout == ROWS[key]
    for absent in "07", "id":
        assert octopir("get", "db.h5", "--key", absent, status=1).stdout == b""
    assert "ask for a key" in octopir.refuses("get", "db.h5", "--index", 0)


def test_letter_case(octopir):
    words = "Paris\nPARIS\nŁÓDŹ\nΑΘΉΝΑ\nКиїв\n".encode()
    assert len(pack(octopir, words, "--key", 1).keys) == 5
    rows = by_key(pack(octopir, words, "--key", 1, "--ignore-case"))
    assert set(rows) == set("paris łódź αθήνα київ".encode().split())
    assert rows[b"paris"] == b"Paris\nPARIS\n"
    letters = "\n".join(map(chr, range(0x21, 0x900)))
    folded = pack(octopir, letters.encode(), "--key", 1, "--ignore-case").keys
    assert set(folded) == set(letters.translate(FOLDING).encode().split())


def test_a_lie_never_looks_like_an_absent_key(octopir, golden):
    for key in "42", "absent":
        lie = ["--scheme", "chor", "--set", "faults.lying=[1]"]
        assert "checksum" in octopir.refuses("get", golden, "--key", key, *lie, status=3)


def test_every_scheme_looks_up_keys_at_one_cost(octopir, root, golden, tmp_path):
    wanted = ["--set", f"database.path={golden}", "--set", "query.keys=['42', 'absent']"]
    for name in [scheme["name"] for scheme in json.loads(octopir("schemes", "--json").stdout)]:
        small = root / f"tests/conformance/{name}.toml"
        deck = small.read_text() if small.exists() else f"scheme.name = '{name}'"
        (tmp_path / "d.toml").write_text(deck)
        octopir("run", "d.toml", "--case", 0, *wanted, "-o", "r.h5", "--force", status=1)
        with h5py.File(tmp_path / "r.h5") as file:
            case = file["cases/0"]
            assert [record.tobytes() for record in case["record"]] == [ROWS[b"42"], b""], name
            assert len(set(case["query_bytes"])) == len(set(case["reply_bytes"])) == 1, name


def test_a_deck_packs_a_table_and_draws_its_keys(octopir, tmp_path):
    (tmp_path / "t.csv").write_bytes(CLEAN.encode())
    deck = "database = {path = 't.csv', key = 1}\nscheme.name = 'dpf'\nquery.random = 30"
    (tmp_path / "d.toml").write_text(deck)
    octopir("run", "d.toml", "-o", "r.h5")
    pack(octopir, "t.csv", "--key", 1)
    traffic = info(octopir)["traffic"]["dpf"]
    with h5py.File(tmp_path / "r.h5") as file:
        case = file["cases/0"]
        assert {record.tobytes() for record in case["record"]} <= set(ROWS.values())
        assert all(case["verified"])
        assert set(case["query_bytes"]) == {traffic["sent_bytes"]}
        assert set(case["reply_bytes"]) == {traffic["received_bytes"]}


def test_a_damaged_table_is_no_absent_key(octopir, golden, tmp_path):
    with h5py.File(shutil.copyfile(golden, tmp_path / "db.h5"), "r+") as file:
        file["tables"][0, 1] += 1
    assert "tables fail their checksum" in octopir.refuses("get", "db.h5", "--key", "42")


@pytest.mark.parametrize(
    ("name", "value", "said"),
    [
        ("key_rule", 1, "do not match its digest"),
        ("key_rule", 7, "impossible"),
        ("keys", 103, "do not match its digest"),
        ("tables", 0, "impossible"),
        ("tables", 2, "'tables' does not match"),
    ],
)
def test_wrong_attributes(octopir, golden, tmp_path, name, value, said):
    with h5py.File(shutil.copyfile(golden, tmp_path / "db.h5"), "r+") as file:
        file.attrs[name] = value
    assert said in octopir.refuses("info", "db.h5")


# Real and large inputs


def test_no_room_to_spill(octopir):
    def cap_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (MIB, MIB))

    rows = b"".join(b"%d,a\n" % i for i in range(50_000))
    options = {"status": 4, "stdin": b"id,x\n" + rows, "preexec_fn": cap_files}
    said = refuses_to_write(octopir, "pack", "-", "--key", "id", **options)
    assert "db.h5" in said and "File too large" in said


def installed(path, package):
    if not Path(path).exists():
        pytest.skip(f"needs Debian's {package}")
    return Path(path)


@pytest.mark.parametrize(
    ("path", "package", "options", "delimiter", "column"),
    [
        ("/usr/share/ieee-data/oui.csv", "ieee-data", ["assignment"], ",", 1),
        ("/usr/share/unicode/UnicodeData.txt", "unicode-data", [1, "--no-header"], ";", 0),
        ("/usr/share/dict/american-english", "wamerican", [1], ",", 0),
    ],
)
def test_debian_data(octopir, path, package, options, delimiter, column):
    with installed(path, package).open(newline="", encoding="utf-8") as file:
        rows = list(csv.reader(file, delimiter=delimiter))[package == "ieee-data" :]
    database = pack(octopir, path, "--key", *options)
    assert by_key(database) == stored(rows, column)
    assert "warning" not in database.error
    assert info(octopir)["file_bytes"] < 1.6 * Path(path).stat().st_size


@pytest.mark.full
def test_several_tables_and_any_number_of_threads(octopir):
    draw = random.Random(1).getrandbits
    rows = [[f"{draw(160):040X}", str(draw(8))] for _ in range(200_000)]
    text = saved(rows, delimiter=":").encode()
    database = pack(octopir, text, "--key", 1, "--no-header", env={"OMP_NUM_THREADS": "3"})
    assert by_key(database) == stored(rows, 0)
    assert info(octopir)["directory_bytes"] == 3 * 16
    octopir("pack", "in", "-o", "db.h5", "--key", 1, "--no-header", env={"OMP_NUM_THREADS": "1"})
    assert info(octopir)["digest"] == database.digest


@pytest.mark.full
def test_memory_does_not_grow_with_the_keys(octopir):
    texts = (b"".join(b"%032d\n" % i for i in range(keys)) for keys in (600_000, 3_000_000))
    fewer, more = (peak_bytes(octopir, text, "--key", 1) for text in texts)
    assert more < fewer + 16 * MIB
