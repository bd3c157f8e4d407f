"""An HTTP client light enough to share two cores with the server that it measures."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import orjson

Stream = tuple[asyncio.StreamReader, asyncio.StreamWriter]


class Refused(Exception):
    pass


class Client:
    def __init__(self, port: int, key: str, streams: list[Stream]) -> None:
        self.latencies: list[float] = []
        self._headers = f"Host: 127.0.0.1:{port}\r\nAuthorization: Bearer {key}\r\n"
        self._headers += "Content-Type: application/json\r\n"
        self._idle: asyncio.Queue[Stream] = asyncio.Queue()
        for stream in streams:
            self._idle.put_nowait(stream)

    async def call(
        self, method: str, path: str, document: object = None, headers: str = ""
    ) -> bytes:
        body = b"" if document is None else orjson.dumps(document)
        head = f"{method} {path} HTTP/1.1\r\n{self._headers}{headers}Content-Length: {len(body)}"
        reader, writer = stream = await self._idle.get()
        started = time.perf_counter()
        writer.write(head.encode() + b"\r\n\r\n" + body)
        head_back = await reader.readuntil(b"\r\n\r\n")
        length = head_back.partition(b"content-length: ")[2].partition(b"\r")[0]
        reply = await reader.readexactly(int(length or 0))
        self.latencies.append(time.perf_counter() - started)
        self._idle.put_nowait(stream)
        if not head_back.startswith(b"HTTP/1.1 2"):
            raise Refused(head_back.partition(b"\r")[0], reply)
        return reply

    async def post(self, path: str, document: object) -> Any:
        return orjson.loads(await self.call("POST", path, document))


@asynccontextmanager
async def connected(port: int, key: str, connections: int) -> AsyncIterator[Client]:
    streams = [await asyncio.open_connection("127.0.0.1", port) for _ in range(connections)]
    try:
        yield Client(port, key, streams)
    finally:
        for _, writer in streams:
            writer.close()
