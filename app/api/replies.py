"""Replies that are too large to put through FastAPI's validation."""

import orjson
from fastapi import Response


def json_reply(document: object) -> Response:
    return Response(orjson.dumps(document, option=orjson.OPT_UTC_Z), media_type="application/json")
