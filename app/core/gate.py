"""Letting a few in at a time. The queue is bounded in length and in time, and the rest are shed."""

import asyncio

from app.core.errors import Unavailable


class Gate:
    def __init__(self, places: int, *, queue: int, patience: float) -> None:
        self._places = asyncio.Semaphore(places)
        self.waiting = 0
        self._queue = queue
        self._patience = patience

    async def __aenter__(self) -> None:
        if not self._places.locked():
            await self._places.acquire()
            return
        if self.waiting >= self._queue:
            raise _overloaded()
        self.waiting += 1
        try:
            async with asyncio.timeout(self._patience):
                await self._places.acquire()
        except TimeoutError:
            raise _overloaded() from None
        finally:
            self.waiting -= 1

    async def __aexit__(self, *_: object) -> None:
        self.leave()

    enter = __aenter__

    def leave(self) -> None:
        self._places.release()


def _overloaded() -> Unavailable:
    return Unavailable("overloaded", "The server has too much to do just now. Try again.")
