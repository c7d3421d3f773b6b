"""How large a file may be, and the refusals that every format shares."""

from dataclasses import dataclass

from ...core.errors import BadInput, TooLarge

MB = 1024 * 1024
MAX_BYTES = 50 * MB
MAX_UNPACKED = 400 * MB
MAX_ROWS = 200_000
MAX_COLUMNS = 2_000
MAX_CELLS = 6_000_000
MAX_SHEETS = 500
MAX_LINES = 2_000_000
MAX_PAGES = 2_000
# Shared strings, merges and repeats let a small file stand for any amount of text.
MAX_CHARACTERS = 200_000_000
# Headers, titles and footnotes are not data rows, but are told from them only once a sheet has been read.
MAX_RAW_ROWS = MAX_ROWS + 2_000


def too_many(what: str, limit: int) -> TooLarge:
    return TooLarge(f"too_many_{what}", f"The file has more than {limit:,} {what}. Split it up.")


def too_large_unpacked() -> TooLarge:
    return TooLarge(
        "too_large_unpacked",
        f"The file unpacks to too much data (the limit is {MAX_UNPACKED // MB} MB). Split it up.",
    )


def corrupt(why: str) -> BadInput:
    return BadInput("corrupt_file", f"The file is damaged or incomplete: {why}. Save it again and resend it.")


def unsupported(what: str) -> BadInput:
    return BadInput(
        "unsupported_file", f"The file is {what}. Send xlsx, xls, ods, csv, tsv, PDF, docx or plain text."
    )


def password_protected() -> BadInput:
    return BadInput("password_protected", "The file is password-protected. Send a copy without the password.")


@dataclass(slots=True)
class Budget:
    """Counts one file's rows and cells while they are read, to refuse it before the memory goes."""

    rows: int = 0
    cells: int = 0

    def spend(self, rows: int, cells: int) -> None:
        self.rows += rows
        self.cells += cells
        if self.rows > MAX_RAW_ROWS:
            raise too_many("rows", MAX_ROWS)
        if self.cells > MAX_CELLS:
            raise too_many("cells", MAX_CELLS)
