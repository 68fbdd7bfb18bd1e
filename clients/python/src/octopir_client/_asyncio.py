"""The same client, for asyncio."""

import asyncio
from collections.abc import Iterable
from typing import TYPE_CHECKING, SupportsIndex

from ._client import Client, Info, Key, Options

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack


class AsyncClient:
    """A Client whose lookups run on the loop's executor. One that is cancelled after it has begun
    still goes to its end, so that the servers see a lookup like any other."""

    def __init__(self, urls: str | Iterable[str], **options: "Unpack[Options]") -> None:
        self._client = Client(urls, **options)

    async def get(self, key: Key) -> bytes | None:
        return await asyncio.to_thread(self._client.get, key)

    async def get_index(self, index: SupportsIndex) -> bytes | None:
        return await asyncio.to_thread(self._client.get_index, index)

    async def get_many(self, keys: Iterable[Key | SupportsIndex]) -> list[bytes | None]:
        return await asyncio.to_thread(self._client.get_many, keys)

    async def get_rows(self, key: Key) -> list[dict[str, str]] | None:
        return await asyncio.to_thread(self._client.get_rows, key)

    async def info(self) -> Info:
        return await asyncio.to_thread(self._client.info)

    async def close(self) -> None:
        self._client.close()

    async def __aenter__(self) -> "Self":
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    def __repr__(self) -> str:
        return f"Async{self._client!r}"
