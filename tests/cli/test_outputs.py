"""-o: backups, streams, links and permissions, and the files of jobs that were killed."""

import ctypes
import os
import resource
import signal
import subprocess
import time

import h5py
import pytest
from servers import wait_until

GET = ("get", "db.h5", "--scheme", "chor", "--key")
SYNTH = ("synth", "--records", 4, "--record-bytes", 8)
MAKERS = {
    "pack": ("pack", "t.csv"),
    "synth": SYNTH,
    "publish": ("publish", "db.h5", "--scheme", "chor"),
    "answer": ("answer", "db.h5", "lookup/query.0"),
    "get": (*GET, "a"),
    "decode": ("decode", "lookup/secret", "reply.0", "reply.1"),
}


@pytest.fixture
def database(octopir, tmp_path):
    (tmp_path / "t.csv").write_text("k,v\na,1\nb,2\nc,3\n")
    octopir("pack", "t.csv", "--key", "k", "-o", "db.h5")
    return tmp_path / "db.h5"


@pytest.fixture
def exchange(octopir, database):
    octopir(*MAKERS["publish"], "-o", "public")
    octopir("query", "public", "--key", "a", "-o", "lookup")
    for server in 0, 1:
        octopir("answer", "db.h5", f"lookup/query.{server}", "-o", f"reply.{server}")


def start(octopir, *arguments, ranks=None, **options):
    command = octopir.command(*arguments, ranks=ranks)
    return subprocess.Popen(command, cwd=octopir.directory, env=octopir.environment, **options)


def hidden(directory):
    return sorted(directory.glob(".octopir-*.tmp"))


def test_a_file_of_another_kind_is_kept_and_every_product_can_be_piped(octopir, exchange, tmp_path):
    secret = (tmp_path / "lookup/secret").read_bytes()
    for name, command in MAKERS.items():
        out = tmp_path / name
        out.write_bytes(secret)
        assert f"secret, so it is kept as #{name}.1#" in octopir(*command, "-o", name).error
        assert not octopir(*command, "-o", name).error.count("kept")
        assert octopir(*command, "-o", "-").stdout == out.read_bytes() != secret
        out.write_bytes(secret)
        octopir(*command, "-o", name, "--force")
        assert out.read_bytes() != secret
        assert [kept.read_bytes() for kept in tmp_path.glob(f"#{name}*")] == [secret]
    assert not (tmp_path / "-").exists()


def test_a_record_spares_only_octopirs_own_files(octopir, root, exchange, tmp_path):
    out = tmp_path / "out"
    h5py.File(out, "w").close()
    for anything in b"notes", b"octopirs are rare", out.read_bytes():
        out.write_bytes(anything)
        assert not octopir(*GET, "b", "-o", out).error
    own = [tmp_path / name for name in ("db.h5", "public", "lookup/query.0", "reply.0")]
    for n, file in enumerate([*own, root / "tests/golden/results-v1.h5"], 1):
        out.write_bytes(file.read_bytes())
        octopir(*GET, "b", "-o", out)
        assert (tmp_path / f"#out.{n}#").read_bytes() == file.read_bytes()
    assert out.read_bytes() == b"b,2\n"


def test_a_database_spares_any_other_file_but_an_empty_one(octopir, database, tmp_path):
    (tmp_path / "b.csv").write_text("precious")
    octopir.refuses("pack", "t.csv", "--key", "nope", "-o", "b.csv")
    assert not list(tmp_path.glob("#*"))
    assert "b.csv was not a database" in octopir("pack", "t.csv", "-o", "b.csv").error
    (tmp_path / "empty").touch()
    octopir("pack", "t.csv", "-o", "empty")
    assert {kept.name: kept.read_text() for kept in tmp_path.glob("#*")} == {
        "#b.csv.1#": "precious"
    }


@pytest.mark.parametrize("mode", ["ab", "r+b"])
def test_a_link_to_a_descriptor_is_written_through(octopir, database, tmp_path, mode):
    (tmp_path / "out").symlink_to("/proc/self/fd/1")
    (tmp_path / "log").write_text("earlier\n")
    with (tmp_path / "log").open(mode) as log:
        log.seek(0, os.SEEK_END)
        for key in "abc":
            assert start(octopir, *GET, key, "-o", "out", stdout=log).wait() == 0
    assert (tmp_path / "log").read_text() == "earlier\na,1\nb,2\nc,3\n"
    assert (tmp_path / "out").is_symlink()


def test_a_descriptor_that_was_not_passed_for_writing_is_refused(octopir, database, tmp_path):
    for descriptor in 0, 3, 4, 99:
        (tmp_path / f"fd{descriptor}").symlink_to(f"/proc/self/fd/{descriptor}")
        octopir.refuses(*GET, "a", "-o", f"fd{descriptor}")
    closed = {"preexec_fn": lambda: os.close(1), "status": 4}
    assert "standard output: cannot write" in octopir.refuses(*GET, "a", **closed)


def test_a_named_pipe_waits_for_its_reader(octopir, database, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    writer = start(octopir, "pack", "t.csv", "--key", "k", "-o", "pipe")
    with pytest.raises(subprocess.TimeoutExpired):
        writer.wait(0.3)
    assert (tmp_path / "pipe").read_bytes() == database.read_bytes()
    assert writer.wait() == 0
    (tmp_path / "d.toml").write_text("database.path = 'db.h5'\nscheme.name = 'chor'")
    assert "cannot be resumed" in octopir.refuses("run", "d.toml", "-o", "pipe", "--resume")
    assert (tmp_path / "pipe").is_fifo()


def test_a_closed_pipe_ends_the_command_quietly(octopir, tmp_path):
    octopir.environment["TMPDIR"] = str(tmp_path)
    reading, writing = os.pipe()
    os.close(reading)
    writer = start(octopir, *SYNTH, "-o", "-", stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (writer.communicate()[1], writer.returncode) == (b"", -signal.SIGPIPE)
    assert not hidden(tmp_path)


def test_a_pipe_that_does_not_block_gets_everything(octopir, tmp_path):
    large = ("synth", "--records", 1000, "--record-bytes", 1000)
    octopir(*large, "-o", "db.h5")
    reading, writing = os.pipe()
    os.set_blocking(writing, False)
    writer = start(octopir, *large, "-o", "-", stdout=writing)
    os.close(writing)
    with os.fdopen(reading, "rb") as pipe:
        assert pipe.read() == (tmp_path / "db.h5").read_bytes()
    assert writer.wait() == 0


def test_links_are_followed_and_permissions_kept(octopir, tmp_path):
    real = tmp_path / "sub/real"
    real.parent.mkdir()
    (tmp_path / "sub/near").symlink_to("real")
    (tmp_path / "link").symlink_to("sub/near")
    octopir(*SYNTH, "-o", "link", umask=0o027)
    assert real.stat().st_mode & 0o777 == 0o640
    real.chmod(0o604)
    octopir(*SYNTH, "-o", "link", umask=0o077)
    assert real.stat().st_mode & 0o777 == 0o604
    assert (tmp_path / "link").is_symlink()
    (tmp_path / "loop").symlink_to("loop")
    assert "symbolic links" in octopir.refuses(*SYNTH, "-o", "loop")


def test_a_read_only_file_is_refused(octopir, database):
    def bound_by_permissions():
        drop_capability, override_permissions = 24, 1  # which only root has to begin with
        ctypes.CDLL(None).prctl(drop_capability, override_permissions, 0, 0, 0)

    database.chmod(0o444)
    before = database.read_bytes()
    said = octopir.refuses(*SYNTH, "-o", "db.h5", preexec_fn=bound_by_permissions)
    assert "db.h5: cannot write: Permission denied" in said
    assert database.read_bytes() == before


@pytest.mark.parametrize("command", [["--help"], ["schemes"], ["info", "db.h5"], [*GET, "a"]])
def test_standard_output_past_the_limit_on_files(octopir, database, tmp_path, command):
    limit = 1 << 26  # MPI's own files must fit

    def cap_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    with (tmp_path / "log").open("wb") as log:
        log.seek(limit - 1)
        child = start(octopir, *command, stdout=log, stderr=subprocess.PIPE, preexec_fn=cap_files)
        assert b"standard output: cannot write: File too large" in child.communicate()[1]
    assert child.returncode == 4


def test_a_killed_jobs_files_are_swept_and_a_living_jobs_are_not(octopir, tmp_path):
    (tmp_path / "lines").write_text("one\ntwo\n")
    (tmp_path / "d.toml").write_text(
        "database.path = 'lines'\nscheme.name = 'chor'\nrun.warmup = 1000000\nquery.random = 4096\n"
        "query.batch = 4096"
    )

    def packed():
        try:
            return [file for file in hidden(tmp_path) if b"two" in file.read_bytes()[4096:]]
        except FileNotFoundError:
            return []

    job = start(octopir, "run", "d.toml", "-o", "r.h5")
    try:
        (file,) = wait_until(lambda: len(hidden(tmp_path)) == 1 and packed())
        job.send_signal(signal.SIGSTOP)
        octopir(*SYNTH, "-o", "db.h5")
        assert file.exists()
    finally:
        job.kill()
        job.wait()
    assert file.exists()
    octopir(*SYNTH, "-o", "db.h5")
    assert not hidden(tmp_path)


def test_another_nodes_file_is_swept_only_when_it_is_old(octopir, tmp_path):
    names = [".octopir-00000000-0123456789ab.tmp", ".octopir-0123456789ab.tmp", ".octopir-my.tmp"]
    for days, left in (29, names), (31, names[2:]):
        for name in names:
            (tmp_path / name).write_text("x")
            os.utime(tmp_path / name, (time.time() - days * 86400,) * 2)
        octopir(*SYNTH, "-o", "db.h5")
        assert [file.name for file in hidden(tmp_path)] == left


def test_a_damaged_file_of_ours_is_kept_whatever_hdf5_makes_of_it(octopir, root, tmp_path):
    octopir("synth", "-o", "db.h5", "--records", 8, "--record-bytes", 8)
    results = (root / "tests/golden/results-v1.h5").read_bytes()
    heap = results.index(b"GCOL")
    damaged = [(tmp_path / "db.h5").read_bytes()[:3000]]
    for at, bit in (heap + 25, 8), (heap + 26, 1):  # the length of the heap's first text
        damaged.append(results[:at] + bytes([results[at] ^ bit]) + results[at + 1 :])
    for number, content in enumerate(damaged):
        (tmp_path / f"out{number}").write_bytes(content)
        octopir.refuses("info", f"out{number}", timeout=60)
        octopir("get", "db.h5", "--index", 0, "--scheme", "trivial", "-o", f"out{number}")
        assert (tmp_path / f"#out{number}.1#").read_bytes() == content


def test_a_pipes_reader_sees_its_end_when_a_lookup_fails(octopir, tmp_path):
    octopir("synth", "-o", "db.h5", "--records", 8, "--record-bytes", 8)
    os.mkfifo(tmp_path / "pipe")
    with subprocess.Popen(["timeout", "60", "cat", tmp_path / "pipe"]) as reader:
        octopir.refuses("get", "db.h5", "--index", 8, "-o", "pipe")
    assert reader.returncode == 0
