"""CPU time and peak memory of reading, searching and writing sheets: `python benchmarks/reading.py`."""

import csv
import multiprocessing
import resource
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from deskhand.core.errors import TooLarge
from deskhand.files import view
from deskhand.files.reading import parse
from deskhand.files.workbook import write_workbook

HEADER = ["번호", "분류", "질문", "답변", "사용", "가격"]
SIZES = (5_000, 50_000, 200_000, 250_000)


def rows(count: int) -> Iterator[list[object]]:
    for n in range(count):
        answer = f"주문 {n}번은 결제 후 2~3일 안에 도착합니다. Track it in the app."
        yield [n, f"분류 {n % 20}", f"{n}번 상품은 언제 오나요?", answer, n % 2 == 0, n * 1.25]


def peak_mb() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        1024**2 if sys.platform == "darwin" else 1024
    )


def write(path: Path, count: int) -> str:
    began = time.process_time()
    if path.suffix == ".xlsx":
        path.write_bytes(write_workbook({"FAQ": (HEADER, rows(count))}))
        return f"{time.process_time() - began:.2f} s, {peak_mb():.0f} MB"
    with path.open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows([HEADER, *rows(count)])
    return ""


def read(path: Path) -> str:
    began = time.process_time()
    try:
        parsed = parse(path.name, path.read_bytes())
    except TooLarge:
        return f"refused in {time.process_time() - began:.2f} s | {peak_mb():.0f} MB | |"
    parsed_at = time.process_time()
    view.grep(parsed, "쿠폰|coupon", 0)
    searched = time.process_time() - parsed_at
    return (
        f"{parsed_at - began:.2f} s | {peak_mb():.0f} MB | {parsed.weight / 2**20:.0f} MB | {searched:.2f} s"
    )


def main() -> None:
    print("| Format | Rows | Read | Peak memory | `weight` | grep | Write |\n|---|---|---|---|---|---|---|")
    # A fresh process for each step, so that a peak is that step's own.
    context = multiprocessing.get_context("spawn")
    with TemporaryDirectory() as folder, ProcessPoolExecutor(1, context, max_tasks_per_child=1) as pool:
        for kind in ("xlsx", "csv"):
            for count in SIZES:
                path = Path(folder, f"faq.{kind}")
                written = pool.submit(write, path, count).result()
                print(f"| {kind} | {count:,} | {pool.submit(read, path).result()} | {written} |", flush=True)


if __name__ == "__main__":
    main()
