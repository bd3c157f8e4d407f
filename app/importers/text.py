"""Bytes to text."""

from charset_normalizer import from_bytes

from app.core.errors import Invalid

# Left to choose among every code page, the library reads "Inès" as "Inčs".
ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def decode(data: bytes) -> str:
    """The text of a file, without its byte-order mark."""
    # The default threshold turns down sound text that is rich in symbols, as maths is.
    match = from_bytes(data, cp_isolation=ENCODINGS, threshold=float("inf")).best()
    if match is None:
        raise Invalid("unreadable_file", "The file is not text. Save it as UTF-8.")
    return str(match)
