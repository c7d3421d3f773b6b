"""Measures how often short files in legacy encodings are decoded rightly, by library and candidate list.

The text is real: the translations of this machine's programs (gettext catalogues, as on any Linux).
charset-normalizer is measured too if it is installed.
"""

import argparse
import gettext
import random
import re
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

import chardet

from deskhand.core.errors import Problem
from deskhand.files.formats.decoding import DEFAULT_ENCODINGS, decode

GROUPS = {
    "Korean": [("ko", "cp949")],
    "Western": [(language, "cp1252") for language in ("fr", "de", "es", "pt_BR")],
    "Japanese": [("ja", "cp932")],
    "Chinese": [("zh_CN", "gb18030"), ("zh_TW", "big5")],
    "Central": [(language, "cp1250") for language in ("pl", "cs", "hu")],
    "Cyrillic": [("ru", "cp1251"), ("uk", "cp1251")],
    "UTF-8": [(language, "utf_8") for language in ("ko", "fr", "ja", "ru")],
}
# Rows, and the most characters in a cell.
SIZES = {"tiny": (1, 12), "short": (3, 40), "20 rows": (20, 60)}


@cache
def phrases(folder: Path, language: str) -> list[str]:
    found = set()
    for path in sorted((folder / language / "LC_MESSAGES").glob("*.mo")):
        if not path.name.startswith("iso"):
            with path.open("rb") as stream, suppress(Exception):
                found.update(gettext.GNUTranslations(stream)._catalog.values())
    return sorted(text for text in found if not text.isascii() and not re.search(r'[%\n\t",_<]', text))


def samples(folder: Path, group: str, size: str, count: int) -> list[tuple[bytes, str]]:
    (rows, longest), chance, made = SIZES[size], random.Random(0), []
    for language, encoding in GROUPS[group]:
        pool = [
            text
            for text in phrases(folder, language)
            if len(text) <= longest and text.encode(encoding, "replace").decode(encoding) == text
        ]
        for _ in range(count // len(GROUPS[group])):
            text = "name,note\n" + "".join(
                f"{chance.choice(pool)},{chance.choice(pool)}\n" for _ in range(rows)
            )
            made.append((text.encode(encoding), text))
    return made


def by_product(encodings: tuple[str, ...], data: bytes) -> str | None:
    with suppress(Problem):
        return decode(data, encodings)[0]


def by_chardet(data: bytes) -> str:
    return data.decode(chardet.detect(data)["encoding"] or "utf_8", "replace")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=120, help="files for each group and size")
    parser.add_argument("--locales", type=Path, default=Path("/usr/share/locale"))
    arguments = parser.parse_args()
    readers = {
        "chardet, our list": partial(by_product, DEFAULT_ENCODINGS),
        "chardet, Korean+Western": partial(by_product, ("utf_8", "cp949", "cp1252")),
        "chardet, every encoding": by_chardet,
    }
    with suppress(ImportError):
        from charset_normalizer import from_bytes

        for name, listed in (
            ("our list", DEFAULT_ENCODINGS),
            ("Korean+Western", ("utf_8", "cp949", "cp1252")),
        ):
            readers[f"normalizer, {name}"] = lambda data, listed=listed: str(
                from_bytes(data, cp_isolation=list(listed)).best()
            )
    for size in SIZES:
        print(f"{size:<28}" + "".join(f"{group:>10}" for group in GROUPS))
        files = [samples(arguments.locales, group, size, arguments.count) for group in GROUPS]
        for name, read in readers.items():
            shares = [sum(read(data) == text for data, text in group) / len(group) for group in files]
            print(f"  {name:<26}" + "".join(f"{share:>10.1%}" for share in shares))


if __name__ == "__main__":
    main()
