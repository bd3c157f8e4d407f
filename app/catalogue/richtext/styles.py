"""Inline styles, which a strict content security policy forbids, as classes of richtext.css.

Only what can carry meaning is kept ("the underlined word", "the red curve"). Fonts and sizes go.
"""

import colorsys
import re

# Each colour, with the hue in degrees at which the next one starts.
_HUES = {"red": 15, "orange": 45, "yellow": 70, "green": 170, "blue": 255, "purple": 335}
_NAMED = {name: name for name in _HUES} | {
    "maroon": "red",
    "crimson": "red",
    "brown": "orange",
    "gold": "yellow",
    "lime": "green",
    "olive": "green",
    "teal": "blue",
    "cyan": "blue",
    "navy": "blue",
    "violet": "purple",
    "magenta": "purple",
    "fuchsia": "purple",
    "pink": "purple",
}
_SIDES = ("top", "right", "bottom", "left")
_RULES = [
    ("font-weight", "bold|[6-9]00", "bold"),
    ("font-style", "italic|oblique", "italic"),
    ("font-family", "courier|mono|consolas", "mono"),
    ("text-decoration", "underline", "underline"),
    ("text-decoration", "line-through", "strike"),
    ("text-decoration", "overline", "overline"),
    ("vertical-align", "super", "sup"),
    ("vertical-align", "sub", "sub"),
    ("text-align", "center", "center"),
    ("text-align", "right", "right"),
    ("list-style-type", "lower-(alpha|latin)", "letters"),
]
_MATHS_RULES = [
    ("text-align", "left", "left"),
    ("text-align", "right", "right"),
    ("padding-left", "^0$", "tight-left"),
    ("padding-right", "^0$", "tight-right"),
    ("padding-left", "^1em$", "gap"),
    *((f"border-{side}", "solid|dashed|double", f"rule-{side}") for side in _SIDES),
]
CLASSES = {
    f"rt-{name}"
    for name in (*_HUES, "highlight", "unrendered", *(rule[2] for rule in _RULES + _MATHS_RULES))
}


def classes_for(style: str, *, maths: bool = False) -> list[str]:
    names = []
    for declaration in style.lower().split(";"):
        name, _, value = (part.strip() for part in declaration.partition(":"))
        name = name.removesuffix("-line")
        if name == "color" and (colour := _colour(value)):
            names.append(colour)
        elif name in ("background", "background-color") and _colour(value):
            names.append("highlight")
        for property_, pattern, class_ in _MATHS_RULES if maths else _RULES:
            if name == property_ and re.search(pattern, value):
                names.append(class_)
    return [f"rt-{name}" for name in dict.fromkeys(names)]


def _colour(value: str) -> str | None:
    """The nearest colour that reads well on the page. Greys are left to the page's own."""
    if found := re.fullmatch(r"#([0-9a-f]{3}|[0-9a-f]{6})", value):
        channels = list(bytes.fromhex(found[1] if len(found[1]) == 6 else _doubled(found[1])))
    elif found := re.match(r"rgba?\((\d{1,3})[, ]+(\d{1,3})[, ]+(\d{1,3})", value):
        channels = [int(channel) for channel in found.groups()]
    else:
        return _NAMED.get(value.removeprefix("dark").removeprefix("light"))
    if max(channels) - min(channels) < 60:
        return None
    hue = 360 * colorsys.rgb_to_hsv(*channels)[0]
    return next((name for name, end in _HUES.items() if hue < end), "red")


def _doubled(digits: str) -> str:
    return "".join(digit * 2 for digit in digits)
