"""The bytes of a results file as plain Python and NumPy values.

HDF5 can crash or loop on a damaged file, so this is also a program, which takes the risk for its
parent: it reads a file on standard input, and writes a pickle of `contents` or of its exception.
It imports nothing of the package, which its interpreter may not find.
"""

import math
import os
import pickle
import signal
import sys
from collections.abc import Callable
from typing import Any, BinaryIO

import h5py
import numpy as np
from h5py import h5a, h5d, h5g, h5o, h5s, h5t
from numpy.typing import NDArray

Attributes = dict[str, Any]
Datasets = dict[str, NDArray[Any]]
Contents = tuple[Attributes, dict[str, tuple[Attributes, Datasets]] | None]

STEP_SECONDS = 2.0
SECONDS_PER_BYTE = 2e-7
"""The processor time that one case may take: this much, and that for each byte of the file."""


def _plain(value: object) -> object:
    if isinstance(value, np.ndarray):
        return [_plain(item) for item in value]
    if isinstance(value, bytes):
        return value.decode(errors="surrogateescape")
    return value.item() if isinstance(value, np.generic) else value


def _attributes(group: h5g.GroupID) -> Attributes:
    found = {}
    for index in range(h5a.get_num_attrs(group)):
        attribute = h5a.open(group, index=index)
        if (shape := attribute.shape) is not None:
            value = np.zeros(shape, kind := attribute.dtype)
            attribute.read(value, h5t.py_create(kind))
            found[attribute.name.decode()] = _plain(value[()])
    return found


def _datasets(group: h5g.GroupID, file_bytes: int) -> Datasets:
    names: list[bytes] = []
    h5o.visit(group, names.append)
    found = {}
    for name in names:
        item = h5o.open(group, name)
        if isinstance(item, h5d.DatasetID) and (shape := item.shape) is not None:
            # Deflate, which h5repack may have applied, shrinks nothing more than 1,032 times.
            packing = 1032 if item.get_create_plist().get_nfilters() else 1
            if math.prod(shape) > file_bytes * packing:
                raise ValueError(f"{name.decode()} is larger than the file")
            found[name.decode()] = values = np.zeros(shape, kind := item.dtype)
            item.read(h5s.ALL, h5s.ALL, values, h5t.py_create(kind))
    return found


def contents(source: BinaryIO, before_a_step: Callable[[], object]) -> Contents:
    """The root's attributes, and by name each case's attributes and datasets, if there are cases.

    It uses h5py's low-level calls, as the others take most of the time on a file of many cases.
    """
    before_a_step()
    file_bytes = source.seek(0, os.SEEK_END)
    with h5py.File(source, "r") as file:
        root = _attributes(file["/"].id)
        if "cases" not in file:
            return root, None
        cases, found = file["cases"], {}
        for name in list(cases):
            before_a_step()
            group = h5g.open(cases.id, name.encode())
            found[name] = _attributes(group), _datasets(group, file_bytes)
    return root, found


def _serve() -> None:
    limit = STEP_SECONDS + SECONDS_PER_BYTE * os.fstat(sys.stdin.fileno()).st_size

    def wind_up() -> None:
        """Processor time, so that a busy machine condemns no file. The timer's signal is fatal."""
        if sys.platform != "win32":
            signal.setitimer(signal.ITIMER_PROF, limit)

    outcome: Contents | Exception
    try:
        outcome = contents(sys.stdin.buffer, wind_up)
    except Exception as error:
        outcome = error
    sys.stdout.buffer.write(pickle.dumps(outcome))


if __name__ == "__main__":
    _serve()
