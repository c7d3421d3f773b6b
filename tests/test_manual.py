"""Checks that the manual's links and paths lead somewhere, and that its examples run."""

import re
import shlex
from collections import Counter
from functools import cache
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

from deskhand.cli.arguments import parser
from deskhand.packs.loading.review import review_pack
from tests.support.needs import ROOT
from tests.support.sandbox import copy_channel_pack

README = ROOT / "README.md"
PAGES = [README, *sorted(ROOT.glob("docs/**/*.md")), *sorted(ROOT.glob("examples/*/README.md"))]


@pytest.fixture(scope="module")
def size():
    return "one-process"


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
        addresses = [child.attrGet("href") or child.attrGet("src") for child in token.children or ()]
        if token.type == "html_block":
            addresses += re.findall(r'src="(.*?)"', token.content)
        for address in addresses:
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
        "[ok](#the-packpy-file) [ok](https://example.com/b) [x](b.md) ![x](c.png) [x](a.md#comment)\n\n"
        '<img src="d.png">\n'
    )
    assert broken(page) == ["a.md -> b.md#", "a.md -> c.png#", "a.md -> a.md#comment", "a.md -> d.png#"]


def test_every_picture_is_shown():
    assert set(ROOT.glob("docs/images/*")) - {file for page in PAGES for file, _ in links(page)} == set()


def test_the_pages_that_the_code_names_exist():
    folders = ("app", "benchmarks", "deploy", "examples", "scripts")
    files = (file for folder in folders for file in (ROOT / folder).rglob("*") if file.is_file())
    named = {
        found.decode()
        for file in files
        if file.suffix != ".pyc" and "vendor" not in file.parts[:-1]
        for found in re.findall(rb"(?<![\w/])docs/[\w/.-]+\.md(?:#[\w-]+)?", file.read_bytes())
    }
    assert named
    for name in named:
        path, _, anchor = name.partition("#")
        assert (ROOT / path).exists() and (not anchor or anchor in anchors(ROOT / path)), name


def test_the_source_files_that_the_manual_names_exist():
    text = "".join(page.read_text(encoding="utf-8") for page in ROOT.glob("docs/**/*.md"))
    paths = set(re.findall(r"`((?:scripts/[\w-]+)|[\w/]+/\w+\.(?:py|js|conf|in))[` ]", text))
    paths |= {f"benchmarks/{name}" for name in re.findall(r"\bbenchmarks\.(\w+)", text)}
    places = ("{}", "{}.py", "app/{}")
    assert paths
    assert [path for path in paths if not any((ROOT / each.format(path)).exists() for each in places)] == []


def examples(page, language):
    return [each.content for each in tokens(page) if each.type == "fence" and each.info == language]


def test_every_terminal_example_has_a_command_and_flags_that_exist():
    scripts = "".join(script for page in PAGES for script in examples(page, "sh"))
    commands = re.findall(r"(?:^(?:[A-Z_]+=\S+ )*|\$\()deskhand (\w[^|)#\n]*)", scripts, re.MULTILINE)
    assert commands
    for command in commands:
        parser().parse_args(shlex.split(command))


@pytest.mark.parametrize("name", ["start", "changes", "importing", "chatbot", "guide.ko"])
def test_the_chat_examples_for_staff_run(user, name):
    chat = user.chat("1001")
    user.upload(chat, "rules.csv", "Kind,What we say,In use\nParking,It is free.,Yes\n")
    messages = "".join(examples(ROOT / f"docs/staff/{name}.md", "text")).splitlines()
    assert messages
    for message in messages:
        events = user.say(chat, message)
        assert events.ending == "success" and not events[-1].get("result"), (message, events.text)
        if message.startswith(("/change", "/replace", "/import", "/fix", "/copy")):
            assert events.activities("change_set")[-1]["counts"]["pending"], message


def test_the_first_run_previews_as_many_changes_as_the_readme_says(user):
    chat = user.chat()
    for message in examples(README, "text")[0].splitlines():
        user.say(chat, message)
    said = set(re.findall(r"preview of (\d+) changes", README.read_text(encoding="utf-8")))
    assert said == {str(user.newest_change(chat)["counts"]["pending"])}


def test_the_examples_of_a_packs_files_are_sound(tmp_path):
    pack, page = tmp_path / "pack", ROOT / "docs/connect/extending.md"
    copy_channel_pack(pack)
    with (pack / "pack.py").open("a", encoding="utf-8") as hooks:
        hooks.write(examples(page, "python")[0].replace("hooks = Hooks()", ""))
    for name, text in (
        ("checks.yaml", examples(page, "yaml")[0]),
        ("scenes/tone-review.md", examples(page, "markdown")[0]),
        ("evals/manual.yaml", examples(ROOT / "docs/connect/evals.md", "yaml")[0].replace("id: ", "id: my-")),
    ):
        (pack / name).write_text(text, encoding="utf-8")
    assert [fault for fault in review_pack(pack, {}).faults if fault.severity != "note"] == []
