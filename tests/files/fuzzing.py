"""Damages the tests' own sample files at random. Each must still be read, or be refused with a reason.

`test_fuzzing.py` runs a few rounds. For a longer run: `python -m tests.files.fuzzing SECONDS [SEED]`.
"""

import json
import random
import re
import signal
import sys
import time
import traceback
from collections import Counter
from functools import cache
from itertools import count

from deskhand.core.errors import BadInput, TooLarge
from deskhand.files import view
from deskhand.files.formats.compound import Compound
from deskhand.files.quotes import place_of
from deskhand.files.reading import parse
from deskhand.files.sheets.cells import column_converter
from tests.files import documents, test_documents, test_workbooks
from tests.files.making import unzipped, zipped
from tests.files.workbooks import MARKED

_NUMBERS = [b"0", b"-1", b"2", b"9", b"2000", b"65535", b"99999999999", b"1e999", b""]
_SCHEMAS = [{"type": "string", "format": "uri"}, {"type": "array"}, {"type": "number"}]


@cache
def samples():
    """For each name, the parts that can be damaged, and the function that packs them into a file."""

    def whole(data):
        return {"": data}, lambda parts: parts[""]

    def archive(data):
        parts = unzipped(data)
        return {name: part for name, part in parts.items() if not _is_decoration(name)}, zipped

    rows = [["Plan", "Region", "Fee"], [("Basic", 2, 1), "Seoul", "3"], [None, "Jeju", "6"]]
    page = documents.text_at(50, 750, "Fees", 16) + documents.pdf_table(700, rows)
    page += documents.pdf_table(400, [["a b", "c"], ["dddd", "1"], ["e", "2"]], ruled=False)
    cell = f'<w:tc><w:tcPr><w:gridSpan w:val="1"/><w:vMerge/></w:tcPr>{test_documents.item("a", 1, 1)}</w:tc>'
    table = f"<w:tbl>{f'<w:tr>{cell * 2}</w:tr>'.replace('<w:vMerge/>', '')}<w:tr>{cell * 2}</w:tr></w:tbl>"
    return {
        **{
            name: archive(make()) if name in ("t.xlsx", "t.ods") else whole(make())
            for name, make in MARKED.items()
        },
        "records.xls": ({"Workbook": Compound(MARKED["t.xls"]()).read("Workbook")}, documents.compound),
        "orders.xls": whole(test_workbooks.PAGE.encode()),
        "t.csv": whole(f'{test_workbooks.PRICES}\nregion,fee\n\'+82,"=""01"""\n"a;b",3\n'.encode()),
        "t.json": whole(json.dumps({"n": 2, "items": test_workbooks.RECORDS}).encode()),
        "t.jsonl": whole("\n".join(map(json.dumps, test_workbooks.RECORDS)).encode()),
        "t.docx": archive(documents.raw_docx(test_documents.item("b", 2) + table, test_documents.NUMBERING)),
        "t.pptx": archive(documents.slides()),
        "t.hwpx": archive(documents.hwpx()),
        "t.hwp": (documents.hwp_streams(), documents.hwp),
        "container.hwp": whole(documents.hwp()),
        "t.pdf": ({"": page.encode()}, lambda parts: documents.drawn_pdf([parts[""].decode("latin-1")] * 2)),
        "file.pdf": whole(documents.drawn_pdf([page], links=[((50, 745, 90, 765), "https://example.com/")])),
        "t.png": whole(documents.image()),
    }


def _is_decoration(name):
    return re.search(r"theme|Layout|Master|docProps|Content_Types|Props|printer|tableStyles", name)


def damaged(data, chance):
    """Changes a number, a byte or a piece. Whole tags are moved, so that XML often stays well-formed."""
    at, kind = chance.randrange(len(data) or 1), chance.randrange(7)
    if kind < 3 and (numbers := list(re.finditer(rb"\d+", data))):
        found = chance.choice(numbers)
        return data[: found.start()] + chance.choice(_NUMBERS) + data[found.end() :]
    if kind < 5 and (
        tags := list(re.finditer(rb"<([\w:]+)[^<>]*(/>|>.*?</\1>)|\s[\w:]+=\"[^\"]*\"", data[at:]))
    ):
        found = chance.choice(tags)
        instead = found[0] * chance.choice([0, 0, 2, 30]) + chance.choice([b"", chance.choice(tags)[0]])
        return data[: at + found.start()] + instead + data[at + found.end() :]
    if kind == 5:
        return data[:at] + data[at : at + chance.randrange(60)] * chance.choice([0, 2, 50]) + data[at + 60 :]
    # An OLE file is mostly padding, so go for the bytes that are in use.
    used = [found.start() for found in re.finditer(rb"[^\0\xff]", data)]
    at, new = (
        chance.choice(used or [0]),
        chance.choice([b"\0", b"\xff\xff", b"\xff\xff\xff\x7f", chance.randbytes(1)]),
    )
    return data[:at] + new + data[at + len(new) :]


def attempt(name, seed):
    """Reads one damaged file, uses the result as the product does, and gives the refusal if there is one."""
    parts, pack = samples()[name]
    chance, parts = random.Random(f"{name} {seed}"), dict(parts)
    for _ in range(chance.randint(1, 3)):
        part = chance.choices(list(parts), [min(len(each), 3_000) + 1 for each in parts.values()])[0]
        parts[part] = damaged(parts[part], chance)
    try:
        parsed = parse(name, pack(parts))
    except (BadInput, TooLarge) as refusal:
        assert refusal.detail.ko
        return refusal
    assert view.read(parsed, None, None).encode() and view.grep(parsed, ".", 1).encode()
    for sheet in parsed.sheets:
        assert json.dumps(sheet.summary(), ensure_ascii=False).encode()
        for row in sheet.rows[:20]:
            assert len(row.cells) == len(sheet.columns) and place_of(parsed, sheet, row.number)
            for cell, schema in zip(row.cells, _SCHEMAS, strict=False):
                try:
                    json.dumps(column_converter([cell], schema)(cell), ensure_ascii=False).encode()
                except BadInput as refusal:
                    assert refusal.detail
    return None


def _hang(*_):
    # Not an `Exception`, which `parse` would turn into a refusal.
    raise SystemExit("it took more than 10 s of CPU")


def main(seconds, first_seed=1_000):
    outcomes, origins, slowest, began = Counter(), Counter(), (0, ""), time.process_time()
    signal.signal(signal.SIGPROF, _hang)
    seeds = count(first_seed)
    while time.process_time() - began < seconds:
        seed = next(seeds)
        for name in samples():
            start = time.process_time()
            signal.setitimer(signal.ITIMER_PROF, 10)
            try:
                refusal = attempt(name, seed)
            except (Exception, SystemExit):
                print(f"FAILED: attempt({name!r}, {seed})\n{traceback.format_exc(-4)}", flush=True)
                outcomes["FAILED"] += 1
                continue
            outcomes[refusal.code if refusal else "read"] += 1
            slowest = max(slowest, (round(time.process_time() - start, 2), f"attempt({name!r}, {seed})"))
            # Damage should be met by a format's reader. An error after it, in `sheets`, is a fault of ours.
            if refusal and refusal.__cause__:
                frame = traceback.extract_tb(refusal.__cause__.__traceback__)[-1]
                if "/files/sheets/" in frame.filename or frame.filename.endswith("/grid.py"):
                    origins[f"{frame.filename}:{frame.lineno} attempt({name!r}, {seed})"] += 1
    print(
        f"{outcomes.total():,} files: {dict(outcomes)}", f"Slowest: {slowest}", *list(origins)[:20], sep="\n"
    )
    return bool(outcomes["FAILED"] or origins)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
