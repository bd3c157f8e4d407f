"""English and French. Each area keeps its French in an `fr.po`, which is read at start-up."""

from io import BytesIO
from pathlib import Path

from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po
from babel.support import Translations
from fastapi import Request

from app.pages import cookies

LANGUAGES = {"en": "English", "fr": "Français"}
DEFAULT_LANGUAGE = "en"


def N_(message: str) -> str:
    """Marks a message that a template will translate with `_(variable)`."""
    return message


def language_of(request: Request) -> str:
    """The one asked for with `?lang=`, now or earlier, else the browser's first that we have."""
    accepted = request.headers.get("accept-language", "").lower().split(",")
    wishes = [
        request.query_params.get("lang", ""),
        request.cookies.get(cookies.LANGUAGE, ""),
        *(tag.partition(";")[0].partition("-")[0].strip() for tag in accepted),
    ]
    return next((wish for wish in wishes if wish in LANGUAGES), DEFAULT_LANGUAGE)


def load_translations(language: str, folders: list[Path]) -> Translations:
    """Where two folders translate the same message, the first wins."""
    merged = Translations()
    if language != DEFAULT_LANGUAGE:
        for folder in reversed(folders):
            compiled = BytesIO()
            with (folder / f"{language}.po").open("rb") as source:
                write_mo(compiled, read_po(source, locale=language))
            compiled.seek(0)
            translations = Translations(compiled)
            merged.merge(translations)
            merged.plural = translations.plural
    return merged
