"""LaTeX as teachers write it for MathJax, made into MathML."""

import re

from math_core import LatexError, LatexToMathML

from app.catalogue.richtext import limits
from app.catalogue.richtext.styles import classes_for

_MACROS = {
    **{letter: rf"\mathbb{{{letter}}}" for letter in "NZQRC"},
    **dict.fromkeys(("mbox", "hbox"), r"\text{#1}"),
    **dict.fromkeys(("degree", "degre", "textdegree"), "°"),
    **dict.fromkeys(("overarc", "wideparen"), r"\overparen{#1}"),
    **dict.fromkeys(("num", "np", "nombre", "ensuremath"), "{#1}"),
    **dict.fromkeys(("si", "unit"), r"\mathrm{#1}"),
    **dict.fromkeys(("SI", "qty"), r"#1\,\mathrm{#2}"),
    "celsius": r"\text{°C}",
    "euro": r"\text{€}",
    "vect": r"\overrightarrow{#1}",
}
_CONVERTER = LatexToMathML(macros=_MACROS, fancy_error=False, allow_unreliable_rendering=True)

_TEXT_GROUP = re.compile(r"\\(?:text|mbox|textrm)\s*\{[^{}]*\}")
_TEXT_OR_DECIMAL_COMMA = re.compile(rf"({_TEXT_GROUP.pattern})|(?<=[0-9]),(?=[0-9])")
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        ("[\u00a0\u202f]", " "),
        # To a teacher % is a percentage. To TeX it would hide the rest of the line.
        (r"(?<!\\)%", r"\\%"),
        (r"\\\\\[[0-9.]+ ?(?:pt|mm|cm|em|ex)\]", r"\\\\"),
        (r"\\(?:tiny|(?:script|footnote|normal)size|small|[lL]arge|LARGE|[hH]uge)(?![a-zA-Z])", ""),
        (r"\\require\{\w+\}|\\(?:begin|end)\{(?:equation|displaymath)\*?\}", ""),
        (r"\\nonumber(?![a-zA-Z])|\\notag(?![a-zA-Z])", ""),
        (r"\\(begin|end)\{(?:align\*?|split)\}", r"\\\1{aligned}"),
        (r"\\(begin|end)\{gather\*?\}", r"\\\1{gathered}"),
        (r"\\(begin|end)\{smallmatrix\}", r"\\\1{matrix}"),
        (r"\\begin\{eqnarray\*?\}", r"\\begin{array}{rcl}"),
        (r"\\end\{eqnarray\*?\}", r"\\end{array}"),
    )
]
# A macro that doubles its argument fills any memory within a few dozen expansions.
_DEFINITION = re.compile(
    r"\\(?:[gex]?def|let|futurelet|(?:re)?newcommand|providecommand|DeclareMathOperator)(?![a-zA-Z])"
)
_GROUPING = re.compile(r"\\(?:left|right|begin|end)(?![a-zA-Z])|\\.|[{}]")
_STYLE = re.compile(r'(<m[a-z]+[^<>]*?) style="([^"<>]*)"')


class Unrenderable(Exception):
    """The formula is shown as its source, and the author is told why."""


def to_mathml(latex: str, display: bool) -> str:
    """Not yet sanitised. Raises Unrenderable, or ValueError past a limit."""
    _check_size(latex)
    if found := _DEFINITION.search(latex):
        raise Unrenderable(f"{found[0]} is not supported")
    try:
        mathml = _CONVERTER.convert_with_local_state(_standard(latex), displaystyle=display)
    except LatexError as error:
        raise Unrenderable(str(error).partition(": ")[2].rstrip(".")) from None
    return _STYLE.sub(_as_classes, mathml)


def with_decimal_commas(latex: str) -> str:
    """TeX would set `3,5` as the list "3, 5"."""
    return _TEXT_OR_DECIMAL_COMMA.sub(lambda found: found[1] or "{,}", latex)


def _check_size(latex: str) -> None:
    if len(latex) > limits.FORMULA_LENGTH:
        raise ValueError(f"a formula is longer than {limits.FORMULA_LENGTH:,} characters")
    depth = 0
    for token in _GROUPING.findall(latex):
        depth += (token in ("{", r"\left", r"\begin")) - (token in ("}", r"\right", r"\end"))
        if depth > limits.FORMULA_NESTING:
            raise ValueError(f"a formula is nested more than {limits.FORMULA_NESTING} deep")


def _standard(latex: str) -> str:
    """The same formula in the dialect that the converter reads."""
    for pattern, replacement in _REWRITES:
        latex = pattern.sub(replacement, latex)
    if "$" in latex:
        latex = _TEXT_GROUP.sub(_lift_inner_maths, latex)
    if r"\\" in latex and r"\begin" not in latex and r"\substack" not in latex:
        environment = "aligned" if "&" in latex else "gathered"
        latex = rf"\begin{{{environment}}}{latex}\end{{{environment}}}"
    return latex


def _lift_inner_maths(group: re.Match[str]) -> str:
    return re.sub(r"(?<!\\)\$([^$]*)\$", r"}\1\\text{", group[0])


def _as_classes(tag: re.Match[str]) -> str:
    classes = " ".join(classes_for(tag[2], maths=True))
    return f'{tag[1]} class="{classes}"' if classes else tag[1]
