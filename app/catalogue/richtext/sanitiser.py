"""The allow-list: the last word on what reaches a browser, whatever the earlier steps made."""

import re

import nh3

from app.catalogue.richtext import images
from app.catalogue.richtext.styles import CLASSES


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


MATHML = _names(
    "math menclose merror mfrac mi mmultiscripts mn mo mover mpadded mphantom mprescripts mroot "
    "mrow ms mspace msqrt mstyle msub msubsup msup mtable mtd mtext mtr munder munderover none"
)
BLOCKS = _names(
    "blockquote caption dd details div dl dt figcaption figure h1 h2 h3 h4 h5 h6 hr li ol p pre "
    "summary table tbody td tfoot th thead tr ul"
)
KEPT = (
    MATHML
    | BLOCKS
    | _names(
        "a abbr b bdi br cite code del dfn em i img ins kbd mark q rp rt ruby s samp small span "
        "strong sub sup u var"
    )
)
# Removed with what they hold, of which the author is told.
REMOVED = _names("applet audio canvas embed iframe object script select svg textarea video")
# Removed with what they hold, which nobody was meant to see.
UNSEEN = _names("annotation annotation-xml noscript style template title xml")
# Recognised as markup, though only what they hold is kept.
UNWRAPPED = _names(
    "address article aside base big body button center col colgroup font footer form head header "
    "html input label link main meta nav nolink option picture section semantics source strike "
    "time track tt wbr"
)
KNOWN = KEPT | REMOVED | UNSEEN | UNWRAPPED
VOID = _names("base br col embed hr img input link meta source track wbr")
CLOSED_BY_THE_NEXT = _names("dd dt li option p td th tr")

_MATHML_ATTRIBUTES = _names(
    "accent accentunder columnspan depth display displaystyle fence form height largeop "
    "linethickness lspace mathvariant maxsize minsize movablelimits notation rowspan rspace "
    "scriptlevel separator stretchy symmetric voffset width"
)
_ATTRIBUTES = dict.fromkeys(MATHML, _MATHML_ATTRIBUTES) | {
    "*": _names("class dir lang"),
    "a": _names("href"),
    "abbr": _names("title"),
    "img": _names("alt height src width"),
    "li": _names("value"),
    "ol": _names("reversed start type"),
    "span": _names("data-blank"),
    "td": _names("colspan rowspan"),
    "th": _names("colspan rowspan scope"),
}
_STORED_IMAGE = re.compile(images.PATH + "[0-9a-f]{64}")


def _allowed_value(element: str, attribute: str, value: str) -> str | None:
    if attribute == "src":
        return value if _STORED_IMAGE.fullmatch(value) else None
    if attribute == "class":
        return " ".join(name for name in value.split() if name in CLASSES) or None
    return None if (attribute, value) == ("dir", "ltr") else value


sanitise = nh3.Cleaner(
    tags=KEPT,
    clean_content_tags=REMOVED | UNSEEN,
    attributes=_ATTRIBUTES,
    attribute_filter=_allowed_value,
    url_schemes={"http", "https", "mailto"},
).clean
