"""Turns the bytes of a text file into text."""

import codecs
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import IO

import chardet
from chardet.registry import lookup_encoding

from ...core.errors import BadInput
from ...core.phrases import Phrase
from .limits import unsupported
from .shown import tidy

# The library, the candidates and the weights were chosen with benchmarks/decoding.py.
DEFAULT_ENCODINGS = (
    *("utf_8", "utf_16", "utf_16_le"),
    *("cp949", "cp1252", "cp932", "gb18030", "big5", "cp1250", "cp1251"),
)
# A word or two fits many encodings about as well. Korean and Western files must win those near ties.
_WEIGHTS = {"cp949": 5, "cp1252": 1.7, "cp1251": 0.8}
_ASCII_RUN = re.compile(rb"[\x01-\x7f]{10,}")
_HEAD = 400_000
_PIECE_BYTES = 64 * 1024
_BYTE_ORDER_MARKS = {
    "utf_16": (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE),
    "utf_32": (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE),
}


class Text:
    """A file's text, which is decoded a piece at a time whenever it is read, and so is never held whole.

    Making it raises `UnicodeError` if the bytes are not in `encoding`.
    """

    def __init__(self, file: IO[bytes], encoding: str) -> None:
        self._file = file
        self.encoding = encoding
        self.head = ""
        """All of a short text, and some hundred thousand characters of a long one."""
        self.characters = self.line_breaks = self.nuls = 0
        self.is_blank = True
        for piece in self.pieces():
            self.head += piece[: _HEAD - len(self.head)]
            self.characters += len(piece)
            self.line_breaks += piece.count("\n")
            self.nuls += piece.count("\0")
            self.is_blank = self.is_blank and piece.isspace()

    def pieces(self) -> Iterator[str]:
        """Gives the text in whole lines, with its line ends and letters made uniform."""
        file, encoding, held = self._file, self.encoding, list[str]()
        size = file.seek(0, os.SEEK_END)
        # Without the mark, Python decodes these only as a whole.
        if encoding in _BYTE_ORDER_MARKS and not bytes_of(file, 0, 4).startswith(_BYTE_ORDER_MARKS[encoding]):
            encoding += "_le"
        decoder = codecs.getincrementaldecoder(encoding)()
        for at in range(0, size, _PIECE_BYTES):
            last = at + _PIECE_BYTES >= size
            text = decoder.decode(bytes_of(file, at, _PIECE_BYTES), last)
            text = text if at else text.removeprefix("\ufeff")
            end = len(text) if last else text.rfind("\n") + 1
            if (end or last) and (piece := "".join([*held, text[:end]])):
                held.clear()
                yield tidy(piece)
            held.append(text[end:])

    def whole(self) -> str:
        return "".join(self.pieces())


def bytes_of(file: IO[bytes], start: int = 0, length: int = -1) -> bytes:
    file.seek(start)
    return file.read(length)


def decode(file: IO[bytes], encodings: Sequence[str]) -> Text:
    """Gives the text in the encoding, of `encodings`, that it is most likely in."""
    size = file.seek(0, os.SEEK_END)
    nuls = sum(bytes_of(file, at, _PIECE_BYTES).count(0) for at in range(0, size, _PIECE_BYTES))
    # The library calls ASCII binary when it has a few control characters, as a terminal's output has.
    if "utf_8" in encodings and nuls * 20 <= size:
        with suppress(UnicodeError):
            return Text(file, "utf_8")
    ranked = chardet.detect_all(
        _ASCII_RUN.sub(_ends, bytes_of(file), count=20_000),
        ignore_threshold=True,
        include_encodings=[name for name in encodings if lookup_encoding(name)],
        no_match_encoding=None,
        empty_input_encoding=None,
        compat_names=False,
    )
    best = max(ranked, key=lambda each: each["confidence"] * _WEIGHTS.get(each["encoding"] or "", 1))
    with suppress(UnicodeError):
        text = Text(file, codec_name(best["encoding"])) if best["encoding"] else None
        if text and text.nuls * 20 <= text.characters:
            return text
    tried = ", ".join(encodings)
    raise unsupported(
        Phrase(
            f"not text in {tried}; if it is text, save it as UTF-8",
            f"{tried} 인코딩의 텍스트가 아닙니다. 텍스트라면 UTF-8로 저장해 주세요",
        )
    )


def _ends(run: re.Match[bytes]) -> bytes:
    """Shortens ASCII, which would outvote a Korean row among English ones, or declare a false `charset`.

    An even number of bytes goes, so that UTF-16 stays in step.
    """
    return run[0][:4] + run[0][-4 - len(run[0]) % 2 :]


def decode_as(file: IO[bytes], encoding: str) -> Text:
    """Gives the text in the encoding that the user chose."""
    try:
        return Text(file, encoding)
    except UnicodeError:
        data = bytes_of(file)
        line = data.count(b"\n", 0, _first_fault(data, encoding)) + 1
        detail = Phrase(
            f"The file is not in {encoding}: line {line:,} cannot be read that way. Choose another encoding.",
            f"{encoding} 인코딩으로는 {line:,}번째 줄을 읽을 수 없습니다. 다른 인코딩을 골라 주세요.",
        )
        raise BadInput("wrong_encoding", detail) from None


def _first_fault(data: bytes, encoding: str) -> int:
    try:
        data.decode(encoding)
    except UnicodeDecodeError as error:
        return error.start
    return 0


def codec_name(given: str) -> str:
    """Gives Python's own name for an encoding of text files, such as `shift_jis` for `Shift-JIS`."""
    with suppress(LookupError, ValueError):
        if lookup_encoding(name := codecs.lookup(given.strip()).name):
            return name.replace("-", "_")
    detail = Phrase(
        f"There is no encoding {given[:40]!r}. Give a name such as cp949, shift_jis or windows-1252.",
        f"{given[:40]!r} 인코딩은 없습니다. cp949, shift_jis, windows-1252 같은 이름을 적어 주세요.",
    )
    raise BadInput("unknown_encoding", detail)
