"""Connections to Postgres.

Queries are plain SQL on asyncpg, in autocommit unless a feature opens a transaction: a query
builder's overhead alone would double the cost of a practice call.
"""

from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import TYPE_CHECKING, Any, TypeAlias

import asyncpg
import orjson

from app.core import embedded
from app.core.settings import Settings

Row: TypeAlias = asyncpg.Record
if TYPE_CHECKING:
    Connection: TypeAlias = asyncpg.Connection[Row] | asyncpg.pool.PoolConnectionProxy[Row]
    Pool: TypeAlias = asyncpg.Pool[Row]
else:
    Connection, Pool = asyncpg.Connection, asyncpg.Pool

CONNECT_SECONDS = 5


@contextmanager
def database_url(settings: Settings) -> Iterator[str]:
    """The site's own Postgres, or the embedded one, which runs for as long as the block does."""
    if settings.database_url:
        yield settings.database_url.get_secret_value()
    else:
        with embedded.running(settings.data_dir) as url:
            yield url


@asynccontextmanager
async def connect(url: str) -> AsyncIterator[Connection]:
    db = await asyncpg.connect(url, timeout=CONNECT_SECONDS)
    try:
        await _exchange_json_as_objects(db)
        yield db
    finally:
        await db.close()


async def create_pool(url: str, size: int) -> Pool:
    return await asyncpg.create_pool(
        url,
        min_size=1,
        max_size=size,
        timeout=CONNECT_SECONDS,
        init=_exchange_json_as_objects,
        reset=_nothing_to_reset,
    )


@asynccontextmanager
async def transaction(db: Connection, *, dry_run: bool = False) -> AsyncIterator[None]:
    """All or nothing. A dry run does the same work and then takes it back."""
    work = db.transaction()
    await work.start()
    try:
        yield
    except BaseException:
        await work.rollback()
        raise
    await (work.rollback() if dry_run else work.commit())


async def lock(db: Connection, kind: str, name: str = "") -> None:
    """Take turns with whoever else locks this name, until the transaction ends."""
    await db.execute("SELECT pg_advisory_xact_lock(hashtext($1), hashtext($2))", kind, name)


async def _exchange_json_as_objects(db: Any) -> None:
    await db.set_type_codec(
        "json", schema="pg_catalog", encoder=orjson.dumps, decoder=orjson.loads, format="binary"
    )


async def _nothing_to_reset(_db: Any) -> None:
    """We leave no state on a connection, which saves asyncpg's round trip to clear it."""
