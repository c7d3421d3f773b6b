"""Measures how often short files in legacy encodings are decoded rightly, by library and candidate list.

The text is real: the translations of this machine's programs (gettext catalogues, as on any Linux).
Every reader but Deskhand is one bare call. charset-normalizer and chardetng-py are measured if installed.
"""

import argparse
import gettext
import io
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
# Rows, the most characters in a cell, and English rows on each side.
SIZES = {
    "one word": (1, 0, 0),
    "tiny": (1, 12, 0),
    "short": (3, 40, 0),
    "one row among 200": (1, 12, 100),
}
FEWER = ("utf_8", "utf_16", "utf_16_le", "cp949", "cp1252", "cp932", "cp1251")


@cache
def phrases(folder: Path, language: str) -> list[str]:
    found = set()
    for path in sorted((folder / language / "LC_MESSAGES").glob("*.mo")):
        if not path.name.startswith("iso"):
            with path.open("rb") as stream, suppress(Exception):
                found.update(gettext.GNUTranslations(stream)._catalog.values())
    return sorted(text for text in found if not text.isascii() and not re.search(r'[%\n\t",_<]', text))


def samples(folder: Path, group: str, size: str, count: int) -> list[tuple[bytes, str]]:
    (rows, longest, around), chance, made = SIZES[size], random.Random(0), []
    english = "".join(f"Item {n},Ships within two days\n" for n in range(around))
    for language, encoding in GROUPS[group]:
        texts = phrases(folder, language)
        if not longest:
            texts = sorted({word for text in texts for word in text.split() if not word.isascii()})
        pool = [
            text
            for text in texts
            if len(text) <= (longest or 8) and text.encode(encoding, "replace").decode(encoding) == text
        ]
        for _ in range(count // len(GROUPS[group])):
            body = "".join(
                f"{chance.choice(pool) if longest else 'Mug'},{chance.choice(pool)}\n" for _ in range(rows)
            )
            text = f"name,note\n{english}{body}{english}"
            made.append((text.encode(encoding), text))
    return made


def by_product(encodings: tuple[str, ...], data: bytes) -> str | None:
    with suppress(Problem):
        return data.decode(decode(io.BytesIO(data), encodings).encoding)


def by_chardet(encodings: tuple[str, ...], data: bytes) -> str:
    found = chardet.detect(data, include_encodings=encodings, compat_names=False)
    return data.decode(found["encoding"] or "utf_8", "replace")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=120, help="files for each group and size")
    parser.add_argument("--locales", type=Path, default=Path("/usr/share/locale"))
    arguments = parser.parse_args()
    readers = {
        "Deskhand": partial(by_product, DEFAULT_ENCODINGS),
        "chardet, our list": partial(by_chardet, DEFAULT_ENCODINGS),
        "chardet, fewer": partial(by_chardet, FEWER),
    }
    with suppress(ImportError):
        from charset_normalizer import from_bytes

        readers["normalizer, our list"] = lambda data: str(
            from_bytes(data, cp_isolation=list(DEFAULT_ENCODINGS)).best()
        )
    with suppress(ImportError):
        from chardetng_py import detect

        readers["chardetng"] = lambda data: data.decode(detect(data, allow_utf8=True), "replace")
    for size in SIZES:
        print(f"{size:<28}" + "".join(f"{group:>10}" for group in GROUPS))
        files = [samples(arguments.locales, group, size, arguments.count) for group in GROUPS]
        for name, read in readers.items():
            shares = [sum(read(data) == text for data, text in group) / len(group) for group in files]
            print(f"  {name:<26}" + "".join(f"{share:>10.1%}" for share in shares))


if __name__ == "__main__":
    main()
