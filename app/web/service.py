"""What a request handler is given: a connection, and the process's tutor."""

from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request

from app.core.database import Connection, Pool
from app.practice.tutor import Tutor


@dataclass(slots=True)
class Service:
    pool: Pool
    tutor: Tutor

    def connection(self) -> AbstractAsyncContextManager[Connection]:
        return self.pool.acquire()


def service_of(request: Request) -> Service:
    service: Service = request.scope["state"]["service"]
    return service


async def _connection(request: Request) -> AsyncIterator[Connection]:
    async with service_of(request).connection() as db:
        yield db


async def _tutor(request: Request) -> Tutor:
    return service_of(request).tutor


# The connection goes back before the reply is sent, so a slow reader cannot hold it.
Db = Annotated[Connection, Depends(_connection, scope="function")]
TheTutor = Annotated[Tutor, Depends(_tutor)]
