"""Times an import beside a bare HTTP loop: `python -m benchmarks.importing [--rows 5000 50000]`.

A real server imports a workbook into an API with 20 ms of latency, while another chat streams from a scripted
model. The API and the model run in this process, the bare loop in its own. It reads /proc, so needs Linux.

With `--size replicas`, two replicas share the stores of `scripts/services`. Either may apply, and the second
plans again. CPU is then their sum, and memory is the higher one's.
"""

import argparse
import asyncio
import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import aiohttp

from benchmarks.measuring import Meter, bystander
from deskhand.files.workbook import write_workbook
from tests.changes.desk import running_desk
from tests.support.model import calls, scripted_model
from tests.support.server import deployment
from tests.support.sizes import SIZES

LATENCY = 0.02
COLUMNS = {"title": "유형", "instruction": "멘트", "condition": "분기", "priority": "순위", "live": "사용"}


def record(number):
    reply = f"주문 {number}번은 결제 후 2~3일 안에 도착합니다. Track it in the app."
    return dict(
        zip(COLUMNS, [f"{number}번 상품 배송", reply, f"분기 {number % 7}", number % 9, True], strict=True)
    )


def bare_loop(url, count, concurrency):
    """The floor: the same requests, with no checks and no ledger."""

    async def send():
        async with aiohttp.ClientSession(url, raise_for_status=True) as http:
            token = (await (await http.post("/token")).json())["access_token"]
            numbers, headers = iter(range(count)), {"Authorization": f"Bearer {token}"}

            async def work():
                for number in numbers:
                    await (await http.post("/channels/0/rules", json=record(number), headers=headers)).json()

            began = time.perf_counter()
            await asyncio.gather(*(work() for _ in range(concurrency)))
            return time.perf_counter() - began

    return asyncio.run(send())


def measure(count, options, folder, desk, model):
    channel = str(count)
    workbook = write_workbook(
        {"FAQ": (list(COLUMNS.values()), (list(record(n).values()) for n in range(count)))}
    )
    pack = desk.pack(folder / "pack", writes={"concurrency": options.concurrency})
    with deployment(options.size, folder / channel, pack, model.env) as servers:
        user, meters = servers[0].client(), [Meter(server.process.pid) for server in servers]
        chat = user.chat(channel)

        @contextmanager
        def step(name):
            with other.during(name), ExitStack() as stack:
                for meter in meters:
                    stack.enter_context(meter.timing(name))
                yield

        def plan(user):
            model.script(calls("propose_import", file_id=file["id"], resource="rules", mapping=COLUMNS))
            assert user.say(chat, "Import this", files=[file["id"]]).ending == "success"
            return user.newest_change(chat)["counts"]

        with bystander(servers[0], model) as other:
            asked = len(model.sizes)
            with step("read"):
                file = user.upload(chat, "faq.xlsx", workbook)
            with step("plan"):
                assert plan(user)["pending"] == count
            prompts = sum(model.sizes[asked:])
            with step("apply"):
                assert user.approve(chat)["counts"]["done"] == len(desk.records(channel)) == count
            peak = max(meter.peak_mb() for meter in meters)
            with step("again"):
                assert plan(servers[-1].client(key=user.key))["unchanged"] == count
        cpu = {name: sum(meter.cpu[name] for meter in meters) for name in other.gaps}
        return {"wall": meters[0].wall, "cpu": cpu, "gaps": other.gaps, "prompts": prompts} | {
            "peaks": (peak, max(meter.peak_mb() for meter in meters))
        }


def report(results, bare):
    print("| Rows | Step | Seconds | Server CPU | Longest pause of another chat |\n|---|---|---|---|---|")
    steps = {
        "read": "Upload and read",
        "plan": "Plan",
        "apply": "Apply",
        "again": "Plan again, all unchanged",
    }
    for count, result in results.items():
        for name, title in steps.items():
            wall, cpu, gap = (result[kind][name] for kind in ("wall", "cpu", "gaps"))
            print(f"| {count:,} | {title} | {wall:.2f} | {cpu:.2f} s | {gap * 1000:.0f} ms |")
    (few, small), (many, large) = min(results.items()), max(results.items())
    print(f"| {few:,} | A bare HTTP loop | {bare:.2f} | | |")

    def planned(result):
        return result["wall"]["read"] + result["wall"]["plan"]

    targets = [
        (f"Read and plan {few:,} rows, s", planned(small), 3 * few / 5000),
        ("Apply ÷ bare loop", small["wall"]["apply"] / bare, 1.5),
        (f"Read and plan, {many:,} ÷ {few:,} rows", planned(large) / planned(small), 1.2 * many / few),
        (
            f"Apply, {many:,} ÷ {few:,} rows",
            large["wall"]["apply"] / small["wall"]["apply"],
            1.2 * many / few,
        ),
        (f"Peak memory at {many:,} rows, MB", large["peaks"][0], 500),
        ("The same, after planning again, MB", large["peaks"][1], 500),
        (f"Bytes sent to the model, {many:,} ÷ {few:,} rows", large["prompts"] / small["prompts"], 1.01),
    ]
    print("\n| Target | Measured | At most | |\n|---|---|---|---|")
    for name, figure, limit in targets:
        print(f"| {name} | {figure:.2f} | {limit:g} | {'met' if figure <= limit else 'MISSED'} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[5000, 50_000])
    parser.add_argument("--concurrency", type=int, default=4, help="A pack's default is 4")
    parser.add_argument("--size", choices=SIZES, default=SIZES[0])
    options = parser.parse_args()
    with TemporaryDirectory() as name, running_desk(LATENCY) as desk, scripted_model() as model:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            bare = pool.submit(bare_loop, desk.url, min(options.rows), options.concurrency).result()
        results = {count: measure(count, options, Path(name), desk, model) for count in options.rows}
    print(f"{options.size}, {options.concurrency} writes at once, {LATENCY * 1000:.0f} ms of latency\n")
    report(results, bare)


if __name__ == "__main__":
    main()
