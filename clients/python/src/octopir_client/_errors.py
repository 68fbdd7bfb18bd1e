"""One exception for each exit status of the program. None of their messages shows a key."""

from typing import ClassVar


class Error(Exception):
    """Any failure. `status` is what `octopir get` would exit with."""

    status: ClassVar[int]


class NotFound(Error, LookupError):
    """The lookup was completed, and the key is not in the database."""

    status = 1


class BadInput(Error, ValueError):
    """An argument is wrong, or the servers offer something that the client refuses."""

    status = 2


class BadReply(Error):
    """A reply was wrong, or the database is not the trusted one. Asking again can tell a server
    what was asked for."""

    status = 3


class Unavailable(Error):
    """A server could not be reached, or this machine failed."""

    status = 4


class OctopirWarning(UserWarning):
    """What the client went on in spite of, such as a server that it could spare."""


BY_STATUS: dict[int, type[Error]] = {
    kind.status: kind for kind in (NotFound, BadInput, BadReply, Unavailable)
}
