"""The one reader of results files. Attributes and datasets keep the names that the file gives."""

import hashlib
import io
import json
import os
import pickle
import signal
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import h5py
import numpy as np
from numpy.typing import NDArray

from octopir import _hdf5, _stopping

FORMAT = "octopir-results"
FORMAT_VERSION = 1

_COUNTS = ("ranks", "nodes", "threads", "servers", "ranks_per_server", "batch")
_TRAILER_VERSION = (1).to_bytes(8, "little")
_TRAILER_MAGIC = b"octopirR"
_TRAILER_BYTES = 48


class ResultsError(Exception):
    """A file cannot be read as results. The message names the file, the cause and the remedy."""


@dataclass(frozen=True, eq=False)
class Case:
    """One combination of a deck's sweep. A case that failed may have only some of its values."""

    number: int
    attributes: Mapping[str, Any]
    """Python strings and numbers; "parameters" and "settings" are dictionaries."""
    data: Mapping[str, NDArray[Any]]
    """Datasets by their path in the case, such as "seconds/answer"."""

    @property
    def measured(self) -> bool:
        """Whether every pass ran, though a record may have come back wrong."""
        return self.attributes["status"] == "ok" or "seconds/answer" in self.data


@dataclass(frozen=True, eq=False)
class Results:
    """One file: the attributes of the run, and its cases in order of their numbers."""

    path: Path
    attributes: Mapping[str, Any]
    cases: tuple[Case, ...]


def load(path: str | os.PathLike[str]) -> Results:
    """Reads a whole results file into memory, or raises ResultsError."""
    path = Path(path)
    try:
        file = path.open("rb")  # once, since a running job replaces the file
    except OSError as error:
        raise ResultsError(f"{path}: cannot open: {error.strerror}") from error
    try:
        with file:
            attributes, groups = _contents(path, file)
        _check_format(path, attributes)
        if groups is None:
            raise KeyError("cases")
        cases = [_case(int(name), *group) for name, group in groups.items()]
    except MemoryError as error:
        raise ResultsError(f"{path}: its datasets do not fit in this machine's memory") from error
    except ResultsError:
        raise
    except Exception as error:  # h5py has no one class for them
        raise damaged(path, error) from error
    return Results(path, attributes, tuple(sorted(cases, key=lambda case: case.number)))


def damaged(path: Path, cause: Exception | str) -> ResultsError:
    detail = f"missing {cause}" if isinstance(cause, KeyError) else cause
    return ResultsError(f"{path}: damaged ({detail}); copy it, or run its deck, again")


def _foreign(path: Path) -> ResultsError:
    return ResultsError(f"{path}: not a results file; give one that `octopir run` wrote")


def _check_format(path: Path, attributes: Mapping[str, Any]) -> None:
    if attributes.get("format") != FORMAT:
        raise _foreign(path)
    if (version := attributes["format_version"]) > FORMAT_VERSION:
        raise ResultsError(
            f"{path}: format version {version} is newer than this package, which reads up to "
            f"{FORMAT_VERSION}; install the postproc/ of the octopir that wrote it"
        )


def _contents(path: Path, file: BinaryIO) -> _hdf5.Contents:
    """HDF5 parses a file in this process only if its checksum holds."""
    if not file.seekable() or not h5py.is_hdf5(path):
        raise _foreign(path)
    file.seek(-len(_TRAILER_MAGIC), os.SEEK_END)
    if file.read() != _TRAILER_MAGIC:
        return _contents_by_a_child(path, file)
    file.seek(0)
    image = file.read()
    digest = hashlib.sha256(memoryview(image)[:-_TRAILER_BYTES]).digest()
    if image[-_TRAILER_BYTES:] != digest + _TRAILER_VERSION + _TRAILER_MAGIC:
        raise damaged(path, "its checksum does not match")
    return _hdf5.contents(io.BytesIO(image), _stopping.check)


def _contents_by_a_child(path: Path, file: BinaryIO) -> _hdf5.Contents:
    try:
        done = _stopping.run([sys.executable, _hdf5.__file__], file)
    except OSError as error:
        raise ResultsError(f"{path}: cannot start Python to read it: {error.strerror}") from error
    if (number := -done.returncode) > 0:
        how = "loops" if number == signal.SIGPROF else f"ends with '{signal.strsignal(number)}'"
        raise damaged(path, f"reading it {how}")
    if done.returncode > 0:
        reason = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise ResultsError(f"{path}: the Python that was to read it failed: {reason}")
    outcome: _hdf5.Contents | Exception = pickle.loads(done.stdout)
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


def _case(number: int, attributes: _hdf5.Attributes, data: _hdf5.Datasets) -> Case:
    for name in attributes.keys() & {"parameters", "settings"}:
        attributes[name] = json.loads(attributes[name])
    if impossible := next(_impossible(attributes, data), None):
        raise ValueError(f"case {number} has an impossible {impossible}")
    return Case(number, attributes, data)


def _impossible(attributes: _hdf5.Attributes, data: _hdf5.Datasets) -> Iterator[str]:
    """What no run gives. In a file with no checksum, nothing else shows a changed number."""
    for name in _COUNTS:
        if not 0 <= attributes.get(name, 0) < 2**40:
            yield name
    for name, values in data.items():
        if name.startswith("seconds/"):
            sizes = np.abs(values[values != 0])
            if not ((sizes > 1e-30) & (sizes < 1e9)).all():
                yield name
