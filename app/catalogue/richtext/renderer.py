import html
import re
from typing import NamedTuple

import nh3
from markdown_it import MarkdownIt

BLANK_MARK = re.compile(r"\[\[([1-9][0-9]{0,2})\]\]")
_MARKDOWN = MarkdownIt()


class Image(NamedTuple):
    media_type: str
    data: bytes


class Renderer:
    def __init__(self, format: str) -> None:
        self.images: dict[str, Image] = {}
        self.warnings: list[str] = []

    def warn(self, sentence: str) -> None:
        self.warnings.append(sentence)

    def block(self, source: str, blanks: int = 0) -> str:
        clean = nh3.clean(_MARKDOWN.render(source)).strip()
        return BLANK_MARK.sub(lambda m: f'<span data-blank="{int(m[1]) - 1}"></span>', clean)

    def inline(self, source: str) -> str:
        return nh3.clean(_MARKDOWN.renderInline(source))


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def plain_text(markup: str, length: int) -> str:
    return shortened(html.unescape(nh3.clean(markup, tags=set())) or markup, length)
