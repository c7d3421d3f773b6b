"""The OLE container that xls and hwp files are, which also wraps an Office file that has a password."""

import io
import struct

import olefile

from ...core.phrases import Phrase
from .limits import corrupt

SIGNATURE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"


class Compound:
    """Checks each declared size against the file's, because olefile would follow a loop to that size."""

    def __init__(self, data: bytes) -> None:
        self._room = len(data)
        shift, small_shift, tables, small_tables = struct.unpack_from("<HH10xI16xI", data, 30)
        self._require(shift in (9, 12) and small_shift == 6 and (tables + small_tables) << shift <= len(data))
        self._file = olefile.OleFileIO(io.BytesIO(data))
        self._require(getattr(self._file.root, "size", 0) <= len(data))

    def __contains__(self, path: str) -> bool:
        return self._file.exists(path)

    def read(self, path: str) -> bytes:
        """Gives a stream's bytes. Read each stream only once."""
        self._room -= self._file.get_size(path)
        self._require(self._room >= 0)
        data: bytes = self._file.openstream(path).read()
        return data

    def _require(self, sound: bool) -> None:
        if not sound:
            raise corrupt(Phrase("its sectors do not add up", "내부 섹터의 크기가 맞지 않습니다"))
