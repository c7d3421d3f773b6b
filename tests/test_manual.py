"""Checks that the manual's links lead somewhere, and that the README leads to every page."""

import re
from collections import Counter
from functools import cache
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt

from tests.support.needs import ROOT

README = ROOT / "README.md"
PAGES = [README, *sorted(ROOT.glob("docs/**/*.md")), *sorted(ROOT.glob("examples/*/README.md"))]


@cache
def tokens(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text(encoding="utf-8"))


def anchors(page):
    """Yields the anchor that GitHub gives each heading."""
    seen = Counter()
    for token, content in zip(tokens(page), tokens(page)[1:], strict=False):
        if token.type == "heading_open":
            text = "".join(each.content for each in content.children)
            name = re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-")
            yield f"{name}-{seen[name]}" if seen[name] else name
            seen[name] += 1


def links(page):
    """Yields the file and the anchor of each relative link and image."""
    for token in tokens(page):
        for child in token.children or ():
            address = child.attrGet("href") or child.attrGet("src")
            if address and not (parts := urlsplit(address)).scheme:
                file = (page.parent / unquote(parts.path)).resolve() if parts.path else page
                yield file, unquote(parts.fragment)


def broken(page):
    return [
        f"{page.name} -> {file.name}#{anchor}"
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]


def test_every_relative_link_and_anchor_resolves():
    assert [link for page in PAGES for link in broken(page)] == []


def test_the_readme_links_to_every_page():
    assert set(PAGES) - {README} - {file for file, _ in links(README)} == set()


def test_a_missing_file_image_or_heading_is_noticed(tmp_path):
    page = tmp_path / "a.md"
    page.write_text(
        "# The `pack.py` file\n\n```sh\n# Comment [x](in-code.md)\n```\n\n"
        "[ok](#the-packpy-file) [ok](https://example.com/b) [x](b.md) ![x](c.png) [x](a.md#comment)\n"
    )
    assert broken(page) == ["a.md -> b.md#", "a.md -> c.png#", "a.md -> a.md#comment"]
