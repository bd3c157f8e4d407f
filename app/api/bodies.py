"""Checking a JSON body in bounded memory, however many values or faults it holds."""

from typing import Any

from pydantic import TypeAdapter, ValidationError
from pydantic_core import from_json

from app.api.problems import InvalidRequest
from app.core import limits
from app.core.errors import TooLarge
from app.core.faults import describe_faults

_MARKS = (b",", b"[", b"{")  # one comes before each value
_FIRST_FAULTS_LENGTH = 100_000


def check_size(body: bytes) -> None:
    """Count the values before any is built."""
    if sum(map(body.count, _MARKS)) <= limits.JSON_VALUES:
        return
    # Marks within strings do not count. A value has four quotes at most, its name's included.
    unescaped = body.replace(b"\\\\", b"").replace(b'\\"', b"")
    if unescaped.count(b'"') <= 4 * limits.JSON_VALUES:
        structure = b"".join(unescaped.split(b'"')[::2])
        if sum(map(structure.count, _MARKS)) <= limits.JSON_VALUES:
            return
    detail = f"The body holds over {limits.JSON_VALUES:,} JSON values. Send it in parts."
    raise TooLarge("body_too_large", detail)


def validated(model: TypeAdapter[Any], document: object) -> Any:
    try:
        return model.validate_python(document)
    except ValidationError as error:
        # `errors()` would build a dictionary for every one of them.
        text = error.json(include_url=False, include_input=False)[:_FIRST_FAULTS_LENGTH]
        total = error.error_count()
    first = [each for each in from_json(text, allow_partial=True) if "msg" in each]
    raise InvalidRequest(describe_faults(first, document), total)
