"""Image files as `data:` URIs, which is how an exercise embeds them."""

from pathlib import PurePosixPath

_IMAGE_TYPES = {
    ".avif": "avif",
    ".bmp": "bmp",
    ".gif": "gif",
    ".jpeg": "jpeg",
    ".jpg": "jpeg",
    ".png": "png",
    ".svg": "svg+xml",
    ".webp": "webp",
}


def data_uri(name: str, base64: str) -> str | None:
    """None if the file is not an image."""
    kind = _IMAGE_TYPES.get(PurePosixPath(name).suffix.lower())
    return kind and f"data:image/{kind};base64,{''.join(base64.split())}"
