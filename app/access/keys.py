"""Site keys, which every `/v1` call needs."""

from datetime import datetime

from pydantic import BaseModel

from app.access.tokens import hash_token, new_token
from app.core.database import Connection
from app.core.errors import Conflict, NotFound, Unauthorized

# A condition, so that a practice call can check its key within the one read that it makes.
KEY_IS_VALID = "EXISTS (SELECT FROM site_keys WHERE hash = $1 AND revoked_at IS NULL)"


class SiteKey(BaseModel):
    name: str
    created_at: datetime
    revoked_at: datetime | None


def invalid_key() -> Unauthorized:
    return Unauthorized("invalid_key", "The key is unknown or revoked. See `bachot key list`.")


async def check_key(db: Connection, key_hash: bytes) -> None:
    if not await db.fetchval(f"SELECT {KEY_IS_VALID}", key_hash):
        raise invalid_key()


async def create_key(db: Connection, name: str) -> str:
    key = new_token("bachot_")
    created = await db.fetchval(
        "INSERT INTO site_keys (hash, name) VALUES ($1, $2) ON CONFLICT DO NOTHING RETURNING true",
        hash_token(key),
        name,
    )
    if not created:
        raise Conflict(
            "key_exists", f"A key named '{name}' is in use. Revoke it or choose another."
        )
    return key


async def list_keys(db: Connection) -> list[SiteKey]:
    rows = await db.fetch("SELECT name, created_at, revoked_at FROM site_keys ORDER BY created_at")
    return [SiteKey(**row) for row in rows]


async def revoke_key(db: Connection, name: str) -> None:
    revoked = await db.fetchval(
        "UPDATE site_keys SET revoked_at = now() WHERE name = $1 AND revoked_at IS NULL"
        " RETURNING true",
        name,
    )
    if not revoked:
        raise NotFound("unknown_key", f"No key in use is named '{name}'.")
