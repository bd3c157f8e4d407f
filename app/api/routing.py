"""Routers for `/v1`. Their routes check the site key before they read anything else."""

from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.dependencies.utils import get_flat_params
from fastapi.routing import APIRoute
from pydantic_core import from_json

from app.access.keys import check_key
from app.access.tokens import hash_token
from app.core import limits
from app.core.errors import BachotError, Invalid, TooLarge, Unauthorized
from app.web.service import service_of

Handler = Callable[[Request], Coroutine[Any, Any, Response]]


def key_hash_of(request: Request) -> bytes:
    scheme, _, key = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not key:
        detail = "Send 'Authorization: Bearer KEY', with a key from `bachot key create`."
        raise Unauthorized("missing_key", detail)
    return hash_token(key.strip())


async def require_key(request: Request) -> None:
    key_hash = key_hash_of(request)
    async with service_of(request).connection() as db:
        await check_key(db, key_hash)


async def read_body(request: Request, limit: int) -> bytes:
    chunks, size = [], 0
    if int(request.headers.get("content-length", 0)) <= limit:
        async for chunk in request.stream():
            size += len(chunk)
            if size > limit:
                break
            chunks.append(chunk)
        else:
            return b"".join(chunks)
    raise TooLarge("body_too_large", f"The body is over this call's limit of {limit:,} bytes.")


def parse_json(body: bytes) -> Any:
    try:
        return from_json(body)
    except ValueError as error:
        raise BachotError("invalid_json", f"The body is not valid JSON: {error}.") from None


class _ReadRequest(Request):
    """A request whose body has been read, within its limit, and parsed if it is to be JSON."""

    def __init__(self, request: Request, body: bytes, *, is_json: bool) -> None:
        if is_json:  # whatever it was labelled: `curl -d` calls it a form
            headers = [pair for pair in request.scope["headers"] if pair[0] != b"content-type"]
            request.scope["headers"] = [*headers, (b"content-type", b"application/json")]
        super().__init__(request.scope, request.receive)
        self._body = body
        if is_json and body:
            self._json = parse_json(body)


class SiteRoute(APIRoute):
    def get_route_handler(self) -> Handler:
        handle = super().get_route_handler()
        is_json = self.body_field is not None
        known = {parameter.alias for parameter in get_flat_params(self.dependant)}

        async def guarded(request: Request) -> Response:
            await require_key(request)
            # A misspelt `dry_run` must not go ahead for real.
            if unknown := request.query_params.keys() - known:
                detail = f"This call has no query parameter {min(unknown)[:100]!r}."
                raise Invalid("invalid_request", detail)
            body = await read_body(request, limits.BODY_BYTES if is_json else limits.UPLOAD_BYTES)
            return await handle(_ReadRequest(request, body, is_json=is_json))

        return guarded


def site_router(tag: str, route_class: type[APIRoute] = SiteRoute) -> APIRouter:
    return APIRouter(
        prefix="/v1",
        tags=[tag],
        route_class=route_class,
        generate_unique_id_function=lambda route: route.name,
    )
