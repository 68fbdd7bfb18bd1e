"""liboctopir, through ctypes, which releases the interpreter lock for every call."""

import ctypes
import os
import weakref
from collections.abc import Iterable, Iterator
from ctypes import POINTER, byref, c_char_p, c_size_t, c_uint64, c_void_p
from itertools import count
from pathlib import Path

from ._errors import BY_STATUS, NotFound

_PATH = os.environ.get("OCTOPIR_LIBRARY") or str(Path(__file__).with_name("liboctopir.so"))
try:
    _c = ctypes.CDLL(_PATH)
except OSError as error:
    raise ImportError(f"{error}; install octopir-client with pip, on this system") from None


def _check(status: int, *_: object) -> int:
    """Raises for every failure. An absent key is none."""
    if status > NotFound.status:
        raise BY_STATUS[status](_c.octopir_error().decode())
    return status


_Strings = POINTER(c_char_p)
_View = POINTER(c_void_p), POINTER(c_size_t)
for _name, _arguments in {
    "lookup_new": [POINTER(c_void_p)],
    "lookup_add_key": [c_void_p, c_char_p, c_size_t],
    "lookup_add_index": [c_void_p, c_uint64],
    "lookup_record": [c_void_p, c_size_t, *_View],
    "lookup_field": [c_void_p, c_size_t, c_size_t, c_size_t, _Strings, *_View],
    "lookup_fact": [c_void_p, c_char_p, _Strings],
    "lookup_column": [c_void_p, c_size_t, _Strings],
    "client_open": [_Strings, _Strings, POINTER(c_void_p)],
    "client_run": [c_void_p, c_void_p],
}.items():
    getattr(_c, f"octopir_{_name}").argtypes = _arguments
    getattr(_c, f"octopir_{_name}").errcheck = _check
_c.octopir_version.restype = _c.octopir_error.restype = _c.octopir_warnings.restype = c_char_p
_c.octopir_lookup_free.restype = _c.octopir_client_close.restype = None

VERSION: str = _c.octopir_version().decode()


def _text(data: bytes | None) -> str:
    return (data or b"").decode(errors="surrogateescape")


class Lookup:
    """What is wanted, and afterwards what was found."""

    def __init__(self, targets: Iterable[bytes | int]) -> None:
        self.handle = c_void_p()
        self.warnings: list[str] = []
        _c.octopir_lookup_new(byref(self.handle))
        weakref.finalize(self, _c.octopir_lookup_free, self.handle).atexit = False
        self._count = 0
        for target in targets:
            if isinstance(target, bytes):
                _c.octopir_lookup_add_key(self.handle, target, len(target))
            else:
                _c.octopir_lookup_add_index(self.handle, target)
            self._count += 1

    def records(self) -> list[bytes | None]:
        return [self._record(target) for target in range(self._count)]

    def rows(self) -> list[dict[str, str]] | None:
        """Those of the first target."""
        rows: list[dict[str, str]] = []
        while row := dict(self._fields(len(rows))):
            rows.append(row)
        return None if self._record(0) is None else rows

    def fact(self, name: str) -> str:
        value = c_char_p()
        _c.octopir_lookup_fact(self.handle, name.encode(), byref(value))
        return _text(value.value)

    def columns(self) -> Iterator[str]:
        name = c_char_p()
        for column in count():
            if _c.octopir_lookup_column(self.handle, column, byref(name)):
                return
            yield _text(name.value)

    def _record(self, target: int) -> bytes | None:
        start, size = c_void_p(), c_size_t()
        if _c.octopir_lookup_record(self.handle, target, byref(start), byref(size)):
            return None
        return ctypes.string_at(start, size.value)

    def _fields(self, row: int) -> Iterator[tuple[str, str]]:
        name, start, size = c_char_p(), c_void_p(), c_size_t()
        outputs = byref(name), byref(start), byref(size)
        for column in count():
            if _c.octopir_lookup_field(self.handle, 0, row, column, *outputs):
                return
            yield _text(name.value), _text(ctypes.string_at(start, size.value))


class Servers:
    """The C client. It closes with its last reference, and so never under a lookup."""

    def __init__(self, urls: list[bytes], options: list[bytes]) -> None:
        self._handle = c_void_p()
        lists = [(c_char_p * (len(words) + 1))(*words) for words in (urls, options)]
        _c.octopir_client_open(*lists, byref(self._handle))
        weakref.finalize(self, _c.octopir_client_close, self._handle).atexit = False

    def run(self, lookup: Lookup) -> None:
        try:
            _c.octopir_client_run(self._handle, lookup.handle)
        finally:
            lookup.warnings = _c.octopir_warnings().decode().splitlines()
