"""Writes a post in the shape that Slack's incoming webhooks take."""

import html
import re
from collections.abc import Iterable

_INVISIBLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u200b-\u200f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# Slack has no escape for its formatting marks, and other receivers of this shape act on a bare @channel.
_LOOK_ALIKES = str.maketrans("@*~`[]", "＠∗∼ˋ［］")
_ITALICS = re.compile(r"(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])")
# Slack makes a link of anything that looks like an address. A space of no width prevents that.
_IN_ADDRESS = re.compile(r"(?<=[.:])(?=[\w/])")


def literal(text: str) -> str:
    """Returns one line that reads as `text` does, and can be no mention, link or formatting."""
    line = " ".join(_INVISIBLE.sub(" ", text).split()).translate(_LOOK_ALIKES)
    return html.escape(_IN_ADDRESS.sub("\u200b", _ITALICS.sub("＿", line)), quote=False)


def payload(lines: Iterable[str], link: str) -> dict[str, object]:
    """Returns the JSON of a post. Its only link is `link`, which is bare so that a reader sees the host."""
    return {"text": "\n".join([*map(literal, lines), link]), "unfurl_links": False}
