"""Checking a JSON body in bounded memory, however many values or faults it holds."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from pydantic import TypeAdapter, ValidationError
from pydantic_core import SchemaValidator, from_json

from app.api.problems import InvalidRequest
from app.core import limits
from app.core.errors import TooLarge
from app.core.faults import describe_faults

# Pydantic keeps every fault, at up to a kilobyte each, and one value can have several.
MANY_VALUES = 100_000
MANY_FAULTS = 1_000
FIRST_FAULTS_LENGTH = 100_000


class BodyModel:
    def __init__(self, annotation: Any) -> None:
        self._adapter: TypeAdapter[Any] = TypeAdapter(annotation)

    def validate(self, document: object, values: int) -> Any:
        validator = self._hasty if values > MANY_VALUES else self._adapter
        try:
            return validator.validate_python(document)
        except ValidationError as error:
            faults = describe_faults(_first_errors(error), document)
            raise InvalidRequest(faults, error.error_count()) from None

    @cached_property
    def _hasty(self) -> SchemaValidator:
        """Stops at the first faulty item of each list."""
        return SchemaValidator(_failing_fast(self._adapter.core_schema), _use_prebuilt=False)


def count_values(body: bytes) -> int:
    """No fewer than there are, and found without building any. Too many are refused."""
    count = _marks(body)
    if count > limits.JSON_VALUES:
        # Marks within strings do not count. A value has four quotes at most, with its name's.
        unescaped = body.replace(b"\\\\", b"").replace(b'\\"', b"")
        if unescaped.count(b'"') <= 4 * limits.JSON_VALUES:
            count = _marks(b"".join(unescaped.split(b'"')[::2]))
    if count > limits.JSON_VALUES:
        detail = f"The body holds over {limits.JSON_VALUES:,} JSON values. Send it in parts."
        raise TooLarge("body_too_large", detail)
    return count


def _marks(text: bytes) -> int:
    """One of these comes before each value."""
    return sum(map(text.count, (b",", b"[", b"{")))


def _failing_fast(schema: Any) -> Any:
    if isinstance(schema, list):
        return [_failing_fast(part) for part in schema]
    if isinstance(schema, dict):
        copy = {name: _failing_fast(part) for name, part in schema.items()}
        return copy | {"fail_fast": True} if copy.get("type") == "list" else copy
    return schema


def _first_errors(error: ValidationError) -> Sequence[Mapping[str, Any]]:
    if error.error_count() < MANY_FAULTS:
        return error.errors()
    # `errors()` would build a dictionary for every one of them.
    text = error.json(include_url=False, include_input=False)[:FIRST_FAULTS_LENGTH]
    return [each for each in from_json(text, allow_partial=True) if "msg" in each]
