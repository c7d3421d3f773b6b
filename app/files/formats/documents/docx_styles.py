"""The styles and lists of a Word document: which paragraphs are headings, and how each is numbered."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from xml.etree.ElementTree import Element

from ..limits import ELEMENTS
from ..markup import attribute
from ..package import Package
from .numbering import Counter, Level, Style

_STYLES: dict[str, Style] = {
    "decimalZero": "01",
    "ordinal": "1st",
    "upperRoman": "I",
    "lowerRoman": "i",
    "upperLetter": "A",
    "lowerLetter": "a",
    "ganada": "가",
    "chosung": "ㄱ",
    "koreanDigital": "일",
    "koreanCounting": "일",
    "ideographTraditional": "甲",
    "ideographEnclosedCircle": "㊀",
    "none": "",
    **dict.fromkeys(("decimalEnclosedCircle", "decimalEnclosedCircleChinese"), "①"),
    **dict.fromkeys(("ideographDigital", "koreanDigital2", "chineseCounting", "japaneseCounting"), "一"),
}
_OFF = ("0", "false", "off")


class Styles:
    def __init__(self, package: Package, parts: list[str]) -> None:
        self._styles: dict[str | None, Element] = {}
        self._abstract: dict[str | None, Element] = {}
        self._lists: dict[str | None, Element] = {}
        self._levels: dict[str | None, tuple[str | None, dict[int, Level]]] = {}
        self._counters: defaultdict[str | None, Counter] = defaultdict(Counter)
        kinds = {
            "style": (self._styles, "styleId"),
            "abstractNum": (self._abstract, "abstractNumId"),
            "num": (self._lists, "numId"),
        }
        size = 0
        for element in (element for part in parts for element in package.elements(part, kinds)):
            found, key = kinds[element.tag]
            found[element.get(key, "")] = element
            ELEMENTS.check(size := size + sum(1 for _ in element.iter()))

    def heading_level(self, paragraph: Element) -> int | None:
        for holder in self._inherited(paragraph):
            name = (attribute(holder, "name") or "").lower()
            if (outline := attribute(holder, "pPr/outlineLvl")) is not None:
                return int(outline) + 1 if int(outline) < 9 else None
            if name == "title" or (name.startswith("heading ") and name[8:].isdigit()):
                return int(name[8:] or 0)
        return None

    def is_on(self, run: Element, paragraph: Element, *names: str) -> bool:
        """Whether a run has one of the properties, such as `b` for bold, of its own or from a style."""
        holders = (run, *self._based_on(attribute(run, "rPr/rStyle")), *self._inherited(paragraph))
        for properties in (holder.find("rPr") for holder in holders):
            if found := [each for each in (() if properties is None else properties) if each.tag in names]:
                return any(each.get("val") not in _OFF for each in found)
        return False

    def label(self, paragraph: Element) -> str:
        """Counts a paragraph in its list, and gives its number or bullet. Call it once for a paragraph."""
        holders = list(self._inherited(paragraph))
        list_id, at = (
            next(filter(None, (attribute(holder, f"pPr/numPr/{name}") for holder in holders)), None)
            for name in ("numId", "ilvl")
        )
        if list_id not in self._lists:
            return ""
        if list_id not in self._levels:
            self._levels[list_id] = self._begin(self._lists[list_id])
        abstract_id, levels = self._levels[list_id]
        if at is None and abstract_id in self._abstract:
            styles = {holder.get("styleId", "") for holder in holders[1:]}
            own = (
                lvl
                for lvl in self._abstract[abstract_id].findall("lvl")[:9]
                if attribute(lvl, "pStyle") in styles
            )
            at = next((lvl.get("ilvl") for lvl in own), None)
        return self._counters[abstract_id].next(levels, int(at or 0))

    def _begin(self, listed: Element) -> tuple[str | None, dict[int, Level]]:
        """Reads a list's levels. Lists with one definition count on together, unless one says to restart."""
        abstract_id = attribute(listed, "abstractNumId")
        if style := attribute(self._abstract.get(abstract_id), "numStyleLink"):
            linked = attribute(self._styles.get(style), "pPr/numPr/numId")
            abstract_id = attribute(self._lists.get(linked), "abstractNumId")
        defined = self._abstract[abstract_id].findall("lvl")[:9] if abstract_id in self._abstract else []
        levels = {
            int(lvl.get("ilvl", 0)): _level(lvl) for lvl in (*defined, *listed.findall("lvlOverride/lvl")[:9])
        }
        for override in listed.iterfind("lvlOverride"):
            at, start = int(override.get("ilvl", 0)), attribute(override, "startOverride")
            if start is not None and at in levels:
                levels[at] = replace(levels[at], start=int(start))
                self._counters[abstract_id].counts.pop(at, None)
        return abstract_id, levels

    def _inherited(self, paragraph: Element) -> Iterator[Element]:
        yield paragraph
        yield from self._based_on(attribute(paragraph, "pPr/pStyle"))

    def _based_on(self, style_id: str | None) -> Iterator[Element]:
        for _ in range(10):
            if (style := self._styles.get(style_id)) is None:
                return
            yield style
            style_id = attribute(style, "basedOn")


def _level(element: Element) -> Level:
    kind = attribute(element, "numFmt") or "decimal"
    return Level(
        "-" if kind == "bullet" else attribute(element, "lvlText") or "",
        _STYLES.get(kind, "1"),
        int(attribute(element, "start") or 0),
        digits_only=element.find("isLgl") is not None and attribute(element, "isLgl") not in _OFF,
        restarts=attribute(element, "lvlRestart") != "0",
    )
