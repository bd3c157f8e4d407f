"""Every relative link, image and anchor in the manual leads somewhere."""

import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("examples/*/*.md")])
MARKDOWN = MarkdownIt().enable("table")


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"<h\d>(.*?)</h\d>", MARKDOWN.render(page.read_text()))
    words = (re.sub(r"<.*?>|&\w+;|[^\w -]", "", heading.lower()) for heading in headings)
    return {each.replace(" ", "-") for each in words}


def broken_links(page):
    broken = []
    for link in re.findall(
        r'<(?:a|img) [^>]*?(?:href|src)="(.*?)"', MARKDOWN.render(page.read_text())
    ):
        scheme, _, path, _, anchor = map(unquote, urlsplit(link))
        target = page.parent / path if path else page
        if not scheme and (not target.exists() or (anchor and anchor not in anchors(target))):
            broken.append(link)
    return broken


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_resolve(page):
    assert broken_links(page) == []


def test_a_missing_file_image_or_anchor_is_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# The teacher's `next` page\n\n[a](#the-teachers-next-page) [b](page.md#gone) [c](gone.md)"
        ' <img src="gone.png"> [d](https://example.org/#x) `[e](code.md)`'
    )
    assert broken_links(page) == ["page.md#gone", "gone.md", "gone.png"]
