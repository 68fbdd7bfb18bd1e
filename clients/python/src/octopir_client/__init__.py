"""Private lookups: fetch records from octopir servers that never learn which."""

from ._asyncio import AsyncClient
from ._client import Client, Info, Key, Options
from ._errors import BadInput, BadReply, Error, NotFound, OctopirWarning, Unavailable
from ._library import VERSION as __version__

__all__ = [
    "AsyncClient",
    "BadInput",
    "BadReply",
    "Client",
    "Error",
    "Info",
    "Key",
    "NotFound",
    "OctopirWarning",
    "Options",
    "Unavailable",
    "__version__",
]
