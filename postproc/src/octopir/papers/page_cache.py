"""Makes a file that fits in memory behave like one that does not."""

import ctypes
import mmap
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

PARTS = 4
POLL_SECONDS = 0.005


def is_cached(pages: mmap.mmap, offset: int) -> bool:
    address = np.frombuffer(pages, np.uint8).ctypes.data + offset - offset % mmap.PAGESIZE
    answer = ctypes.c_ubyte()
    ctypes.CDLL(None).mincore(ctypes.c_void_p(address), ctypes.c_size_t(1), ctypes.byref(answer))
    return bool(answer.value & 1)


def _drop_behind_reader(descriptor: int, done: threading.Event) -> None:
    """Dropping more than what has been read would throw away the system's read-ahead too.

    A part is dropped again and again until the next one's turn. The system keeps a page that is in
    use, and a reader that lags behind its read-ahead brings pages back.
    """
    with mmap.mmap(descriptor, 0, access=mmap.ACCESS_READ) as pages:
        part_bytes = -(-len(pages) // PARTS)
        awaited, behind = 0, None
        while not done.wait(POLL_SECONDS):
            if is_cached(pages, awaited * part_bytes + part_bytes // 2):
                awaited, behind = (awaited + 1) % PARTS, (awaited - 1) % PARTS
            if behind is not None:
                os.posix_fadvise(
                    descriptor, behind * part_bytes, part_bytes, os.POSIX_FADV_DONTNEED
                )


@contextmanager
def uncached(path: Path) -> Iterator[None]:
    """Within this, each pass over the file, from its start to its end, comes from the disk."""
    done = threading.Event()
    with path.open("rb") as file:
        os.fsync(file.fileno())  # pages that are not yet written cannot be dropped
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        thread = threading.Thread(target=_drop_behind_reader, args=(file.fileno(), done))
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join()
