"""The blocking client: Python's values in, and Python's values out."""

import operator
import os
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, SupportsIndex, TypeAlias, TypedDict

from ._errors import BadInput, NotFound, OctopirWarning
from ._library import Lookup, Servers

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack

Key: TypeAlias = str | bytes
File: TypeAlias = str | os.PathLike[str]


class Options(TypedDict, total=False):
    """The keywords of a client. Most are flags of `octopir get`."""

    digest: str | None  # refuses any other database
    trust: File | bytes | None  # the signer's public key: a PEM file, or its contents
    name: str | None  # the name that it must have signed
    max_bytes: int | str | None  # how much every lookup fetches of a split record
    refresh: int | None  # whole seconds after which it looks for a newer version
    scheme: str | None  # refuses any other scheme
    settings: Mapping[str, str | int | bool] | None  # as with --set
    ca: File | None  # the only certificates to trust
    tokens: str | Sequence[str] | None  # one for each URL; "" for none
    timeout: int | None  # whole seconds for each request
    cache: bool | None  # whether downloads are kept on disk
    keep_connections: bool | None  # whether the next lookup may use this one's connections


@dataclass(frozen=True)
class Info:
    """What the servers offer."""

    scheme: str
    assumption: str  # completes "The key is hidden as long as ..."
    digest: str
    version: int  # 0 unless the database is paged
    records: int
    columns: tuple[str, ...]  # their names, if it was packed from a table that had them


def _word(value: object) -> bytes:
    """As the C library takes it."""
    if isinstance(value, bool):
        return b"true" if value else b"false"
    word = os.fsencode(value if isinstance(value, bytes | os.PathLike) else str(value))
    if b"\0" in word:
        raise BadInput("a URL or an option has a zero byte")
    return word


def _assignments(options: Options) -> Iterator[tuple[str, object]]:
    for name, value in options.items():
        if name not in Options.__optional_keys__:
            raise TypeError(f"unknown option {name!r}; choose {', '.join(Options.__annotations__)}")
        if value is None:
            continue
        if name == "settings":
            yield from (options["settings"] or {}).items()
        elif name == "tokens":
            yield from (("token", token) for token in _listed(options["tokens"] or []))
        elif name == "trust" and isinstance(value, str | os.PathLike):
            yield name, _read_key(value)
        else:
            yield name.replace("_", "-"), value


def _listed(words: str | Iterable[str]) -> list[str]:
    listed = [words] if isinstance(words, str) else list(words)
    if not all(isinstance(word, str) for word in listed):
        raise TypeError("URLs and tokens are str")
    return listed


def _read_key(path: File) -> bytes:
    try:
        with Path(path).open("rb") as file:
            return file.read(1 << 16)
    except OSError as error:
        raise BadInput(f"trust: {error.strerror}; give a PEM file's path, or its bytes") from None


def _key(key: Key) -> bytes:
    if isinstance(key, bytes):
        return key
    if not isinstance(key, str):
        raise TypeError(f"a key is str or bytes, not {type(key).__name__}; or use get_index")
    try:
        return key.encode(errors="surrogateescape")
    except UnicodeEncodeError:
        pass  # that exception holds the key
    raise BadInput("the key has a lone surrogate, which UTF-8 cannot hold")


def _index(index: SupportsIndex) -> int:
    if not 0 <= operator.index(index) < 1 << 64:
        raise BadInput("an index is a whole number from 0, of at most 64 bits")
    return operator.index(index)


def _interruptibly(work: Callable[[], None]) -> None:
    """Python takes signals on the main thread alone, and not while that is in a C call. After
    Ctrl-C the work goes on unseen, so that the servers see a lookup like any other."""
    if threading.current_thread() is not threading.main_thread():
        return work()
    failures: list[Exception] = []

    def attempt() -> None:
        try:
            work()
        except Exception as failure:
            failures.append(failure)

    thread = threading.Thread(target=attempt, name="octopir lookup", daemon=True)
    thread.start()
    thread.join()
    if failures:
        raise failures.pop()


class Client:
    """Looks records up at one URL, or at one for each server. Threads may share it.

    The first lookup fetches the servers' terms and whatever else a client downloads once.
    """

    def __init__(self, urls: str | Iterable[str], **options: "Unpack[Options]") -> None:
        self.urls = tuple(_listed(urls))
        words = [_word(name) + b"=" + _word(value) for name, value in _assignments(options)]
        self._servers: Servers | None = Servers([_word(url) for url in self.urls], words)

    def get(self, key: Key) -> bytes | None:
        """The record with this key or file name, or None if there is none."""
        return self._look_up([_key(key)]).records()[0]

    def get_index(self, index: SupportsIndex) -> bytes | None:
        """The record with this number, from 0. It is None if an update has deleted it."""
        return self._look_up([_index(index)]).records()[0]

    def get_many(self, keys: Iterable[Key | SupportsIndex]) -> list[bytes | None]:
        """The records of keys or indices, in order. They travel together, as a padded batch."""
        if isinstance(keys, str | bytes):
            raise TypeError("get_many takes a list of keys; for one key, use get")
        targets = [_index(key) if isinstance(key, SupportsIndex) else _key(key) for key in keys]
        return self._look_up(targets).records()

    def get_rows(self, key: Key) -> list[dict[str, str]] | None:
        """The key's rows by column name, from a paged table with a header."""
        return self._look_up([_key(key)]).rows()

    def __getitem__(self, key: Key) -> bytes:
        """As `get`, but raises NotFound."""
        record = self._look_up([_key(key)]).records()[0]
        if record is None:
            raise NotFound("the key is not in the database")
        return record

    __iter__ = None  # or `in` would try to count through __getitem__

    def info(self) -> Info:
        """Gets ready for lookups, and describes the database. It sends no query."""
        lookup = self._look_up([])
        return Info(
            scheme=lookup.fact("scheme"),
            assumption=lookup.fact("assumption"),
            digest=lookup.fact("digest"),
            version=int(lookup.fact("version")),
            records=int(lookup.fact("records")),
            columns=tuple(lookup.columns()),
        )

    def close(self) -> None:
        """Lookups that are under way still finish."""
        self._servers = None

    def __enter__(self) -> "Self":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Client({list(self.urls)})"

    def _look_up(self, targets: Iterable[bytes | int]) -> Lookup:
        servers = self._servers
        if servers is None:
            raise BadInput("the client is closed; make another")
        lookup = Lookup(targets)
        try:
            _interruptibly(lambda: servers.run(lookup))
        finally:
            for warning in lookup.warnings:
                warnings.warn(warning, OctopirWarning, stacklevel=3)
        return lookup
