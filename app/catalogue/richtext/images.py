"""Embedded images, which are stored by their hash and served by Bachot itself."""

import base64
import hashlib
from typing import NamedTuple
from urllib.parse import unquote_to_bytes

PATH = "/images/"
MEDIA_TYPES = {f"image/{name}" for name in ("png", "jpeg", "gif", "webp", "avif", "bmp", "svg+xml")}


class Image(NamedTuple):
    media_type: str
    data: bytes

    @property
    def hash(self) -> str:
        return hashlib.sha256(self.data).hexdigest()


def decode_image(uri: str) -> Image:
    """The image in a `data:` URI. Raises ValueError with the reason why there is none."""
    if uri[:5].lower() != "data:":
        raise ValueError("it is not embedded as a data: URI")
    header, _, payload = uri[5:].partition(",")
    media_type, *options = header.lower().replace("image/jpg", "image/jpeg").split(";")
    if media_type not in MEDIA_TYPES:
        raise ValueError("it is not a PNG, JPEG, GIF, WebP, AVIF, BMP or SVG")
    data = unquote_to_bytes(payload)
    if "base64" in options:
        digits = b"".join(data.split()).rstrip(b"=")
        try:
            data = base64.b64decode(digits + b"=" * (-len(digits) % 4), validate=True)
        except ValueError:
            raise ValueError("its base64 is damaged") from None
    if not data:
        raise ValueError("it is empty")
    return Image(media_type, data)
