"""A server that streams its shard never answers from bytes that have changed."""

import os
import shutil
from pathlib import Path

import h5py
import pytest
from servers import Servers

SHAPE = ("--records", 3001, "--record-bytes", 999)
STREAMED = ("db.h5", "--scheme", "trivial", "--set", "run.memory_bytes=300000")


@pytest.fixture
def servers(octopir):
    octopir("synth", "-o", "db.h5", *SHAPE)
    started = Servers(octopir)
    yield started
    started.close()


def flip_a_bit(octopir, path):
    with h5py.File(path) as database:
        at = database["payload"].id.get_offset() + 2000 * 999
    with path.open("r+b") as file:
        os.pwrite(file.fileno(), bytes([os.pread(file.fileno(), 1, at)[0] ^ 1]), at)


def copy_another_over(octopir, path):
    octopir("synth", "-o", "other.h5", *SHAPE, "--seed", 1)
    shutil.copyfile(path.with_name("other.h5"), path)


@pytest.mark.parametrize(("spoil", "ranks"), [(flip_a_bit, 2), (copy_another_over, None)])
def test_touch_ends_nothing_and_a_change_ends_the_server(octopir, servers, tmp_path, spoil, ranks):
    path = tmp_path / "db.h5"
    with h5py.File(path) as database:
        record = database["payload"][2000].tobytes()
    server = servers.start(*STREAMED, ranks=ranks)
    before = path.stat()
    os.utime(path, (1, 1))
    assert octopir("get", server.url, "--index", 2000).stdout == record

    spoil(octopir, path)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert not octopir("get", server.url, "--index", 2000, status=4).stdout
    assert server.process.wait(60) == 2
    assert "octopir: error: db.h5 is damaged" in server.log.read_text()


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two cores")
def test_only_openmps_threads_are_pinned(servers):
    cores = sorted(os.sched_getaffinity(0))[:2]
    places = {"OMP_NUM_THREADS": "2", "OMP_PLACES": ",".join(f"{{{core}}}" for core in cores)}
    server = servers.start(*STREAMED, env=places | {"OMP_PROC_BIND": "close"})
    threads = [int(task.name) for task in Path(f"/proc/{server.process.pid}/task").iterdir()]
    allowed = [sorted(os.sched_getaffinity(thread)) for thread in threads]
    assert sorted(one for one in allowed if one != cores) == [cores[:1], cores[1:]]
    assert cores in allowed
