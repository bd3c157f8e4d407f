"""Markdown, less the readings that would swallow part of a sum or a short answer."""

import re
from collections.abc import Callable, Sequence

from markdown_it import MarkdownIt
from markdown_it.rules_block.table import escapedSplit
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from app.catalogue.richtext import limits
from app.catalogue.richtext.scanner import CLOSE, OPEN

_SYNTAX = re.compile(r"[\\`*_\[<>&~\n\r]")
_ADDRESS = re.compile(r"https?://|mailto:|data:|\.{0,2}/|www\.|.*\.[a-z]{3,4}$", re.I)
_PRODUCT = re.compile(
    rf"(?<=[^\W_]|[)\]{CLOSE}])\*(?=[^\W_]|[(\[{OPEN}]|-[0-9])|(?<=[0-9a-z)])\*\*(?=[0-9])"
)
# The marked ending of `chant*ons*`, or the marked start of `*re*faire`.
_MARKED_ENDING = re.compile(rf"\*[^\W\d_]+\*(?![\w*(\[{OPEN}]|-[0-9])")
_MARKED_START = re.compile(rf"(?<![\w*)\]{CLOSE}])\*[^\W\d_]+\Z")
_LONGEST_START = 30
_GAP = re.compile(r"_{3,}|__(?=[/,+=×])|(?<=/)__")
_SIGNED = re.compile(rf"[ \t]*[+-] +[0-9{OPEN}]")
_BLOCK_ON_ONE_LINE = re.compile(r"#{1,6} \w|<(?:p|div|table|ul|ol|pre|h[1-6]|blockquote|figure)\b")


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        """`[a+b](c+d)` is no link. Whether an address is safe is for the sanitiser to say."""
        return bool(_ADDRESS.match(url))

    def normalizeLink(self, url: str) -> str:
        return url


def _literal(state: StateInline, silent: bool) -> bool:
    """Neither the stars of `2*3*4` and `x**2` nor a gap to fill, `___`, are emphasis."""
    found = _GAP.match(state.src, state.pos) or _product(state.src, state.pos)
    if not found:
        return False
    if not silent:
        state.pending += found[0]
    state.pos = found.end()
    return True


def _product(text: str, position: int) -> re.Match[str] | None:
    found = _PRODUCT.match(text, position)
    if not found or _MARKED_ENDING.match(text, position):
        return None
    marked = _MARKED_START.search(text, max(position - _LONGEST_START, 0), position)
    return None if marked else found


_PARSER = _Parser("commonmark", {"breaks": True, "maxNesting": limits.MARKDOWN_NESTING + 2})
_PARSER.enable(["table", "strikethrough"])
_PARSER.disable("lheading")  # dashes under a line are a rule, as in a sum or a fraction
_PARSER.inline.ruler.before("emphasis", "literal", _literal)


def to_html(text: str, *, paragraph: bool, warn: Callable[[str], None]) -> str:
    """One line is never a list or a quote: `- 3`, `> 5` and `1789.` are answers."""
    if "\n" not in text and not (paragraph and _BLOCK_ON_ONE_LINE.match(text)):
        line: str = _PARSER.renderInline(text) if _SYNTAX.search(text) else text
        return f"<p>{line}</p>" if paragraph else line
    tokens, lines = _PARSER.parse(text), re.split(r"\r\n?|\n", text)
    if signed := _signed_lines(tokens, lines):
        lines = [f"\\{line.lstrip()}" if n in signed else line for n, line in enumerate(lines)]
        tokens = _PARSER.parse("\n".join(lines))
    # Past its own limit the parser drops text without a word.
    if any(token.level > limits.MARKDOWN_NESTING for token in tokens):
        raise ValueError(f"Markdown is nested more than {limits.MARKDOWN_NESTING} deep")
    _keep_list_numbers(tokens)
    if _loses_cells(tokens, lines):
        warn("A table row has more cells than the header, and the extra ones are not shown.")
    return str(_PARSER.renderer.render(tokens, _PARSER.options, {}))


def _signed_lines(tokens: Sequence[Token], lines: Sequence[str]) -> set[int]:
    """Where a bullet is really a sign: the `+ 128` of a column sum, or a `- 3` on its own."""
    signed: set[int] = set()
    items: list[int] = []
    for token in tokens:
        if token.type == "list_item_open" and token.level == 1 and token.map:
            items.append(token.map[0])
        elif token.level == 0 and items:  # the list's end
            is_sum = token.markup == "+" or len(items) == 1
            if is_sum and all(_SIGNED.match(lines[item]) for item in items):
                signed.update(items)
            items = []
    return signed


def _keep_list_numbers(tokens: Sequence[Token]) -> None:
    """Markdown would show `1789.` and `1804.` as 1789 and 1790."""
    previous: dict[int, int] = {}
    for token in tokens:
        if token.type == "list_item_open" and token.info:
            number = int(token.info)
            if previous.get(token.level, number) not in (number, number - 1):
                token.attrSet("value", number)
            previous[token.level] = number


def _loses_cells(tokens: Sequence[Token], lines: Sequence[str]) -> bool:
    columns = 0
    for token in tokens:
        if token.type == "table_open":
            columns = 0
        elif token.type == "th_open":
            columns += 1
        elif token.type == "tr_open" and columns and token.map:
            row = lines[token.map[0]].strip("> \t").removeprefix("|")
            if "".join(escapedSplit(row)[columns:]).strip():
                return True
    return False
