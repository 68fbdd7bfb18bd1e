"""Stopping on a signal, at places of the program's choosing.

A handler runs between any two steps of the interpreter. An exception from it is dropped if that is
inside a finaliser, and cuts a clean-up short if that is inside one. So these handlers raise
nothing: they take note, and `check` raises.
"""

import signal
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import BinaryIO

_received: list[int] = []
_children: set[subprocess.Popen[bytes]] = set()


class Stopped(BaseException):
    """A signal asked the program to end."""


def check() -> None:
    if _received:
        raise Stopped


def _take_note(number: int, _: object) -> None:
    _received.append(number)
    if number == signal.SIGINT:
        signal.signal(number, signal.SIG_DFL)  # a second Ctrl-C does not wait
    for child in list(_children):
        child.terminate()


@contextmanager
def on(*numbers: int) -> Iterator[None]:
    """Within this, each of these signals raises Stopped: at the next `check`, or at the end."""
    # A shell starts its background jobs with SIGINT ignored, to keep Ctrl-C from them.
    heeded = [n for n in numbers if n != signal.SIGINT or signal.getsignal(n) != signal.SIG_IGN]
    before = {number: signal.signal(number, _take_note) for number in heeded}
    try:
        yield
        check()
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
        _received.clear()


def run(
    command: Sequence[object], stdin: BinaryIO | int = subprocess.DEVNULL
) -> subprocess.CompletedProcess[bytes]:
    """Runs a program that does not outlive a stop. It is never killed: srun has to end its step."""
    check()
    words, pipe = [str(word) for word in command], subprocess.PIPE
    with subprocess.Popen(words, stdin=stdin, stdout=pipe, stderr=pipe) as child:
        _children.add(child)
        try:
            check()
            output, errors = child.communicate()
        except BaseException:
            child.terminate()
            child.communicate()
            raise
        finally:
            _children.discard(child)
    check()
    return subprocess.CompletedProcess(words, child.returncode, output, errors)
