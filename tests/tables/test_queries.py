"""Queries, each in a real worker process."""

import asyncio
import os
import re
import sys
from datetime import date
from pathlib import Path
from types import SimpleNamespace

import pytest

from deskhand.core import workers
from deskhand.core.config import Limits
from deskhand.core.errors import BadInput, NotFound
from deskhand.features.sql.columns import Column
from deskhand.files.reading import DEFAULT_ENCODINGS, parse
from deskhand.files.store import FileStore
from deskhand.records.fields import Field
from deskhand.sessions import chats
from deskhand.storage.blobs import FolderBlobs
from deskhand.storage.tables import files
from deskhand.tables.service import Tables
from tests.files.making import pdf, xlsx
from tests.support.client import eventually

ORDERS = """문의 유형,금액,접수일,우편번호,Note,note
환불,"1,200원",2024. 3. 5.,04524,=1+1,it's
배송,300,2024. 3. 20.,13529,,b
환불,N/A,2024. 4. 1.,13529,,c
환불,"9,000",2024. 12. 1.,13529,,d
"""
ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)"


@pytest.fixture
def store_settings():
    return {}


class Chat:
    def __init__(self, chat_id, files):
        self.id, self.files = chat_id, files
        self.limit(sql_seconds=60)

    def limit(self, **limits):
        self.tables = Tables(self.files, Limits(**limits))

    async def add(self, name, data):
        return await self.files.add(self.id, "kim", name, data.encode() if isinstance(data, str) else data)

    async def describe(self, question=""):
        return await self.tables.describe(self.id, "kim", question)

    async def query(self, sql):
        return await self.tables.query(self.id, "kim", sql)

    async def error(self, sql):
        with pytest.raises(BadInput) as caught:
            await self.query(sql)
        return caught.value


@pytest.fixture
async def chat(db, tmp_path):
    made = await db.write(lambda connection: chats.create(connection, "kim", "sandbox"))
    chat = Chat(made.id, FileStore(db, FolderBlobs(tmp_path), DEFAULT_ENCODINGS))
    await chat.add("문의 내역.csv", ORDERS)
    return chat


async def test_numbers_and_dates_are_typed_and_nothing_is_lost(chat):
    answer = await chat.query("SELECT * FROM 문의_내역 ORDER BY 금액 DESC")
    assert answer.columns == [
        "_row",
        "문의 유형",
        "금액",
        "금액_text",
        "접수일",
        "우편번호",
        "Note",
        "note_2",
    ]
    assert answer.rows == [
        [5, "환불", 9000, None, "2024-12-01", "13529", None, "d"],
        [2, "환불", 1200, None, "2024-03-05", "04524", "=1+1", "it's"],
        [3, "배송", 300, None, "2024-03-20", "13529", None, "b"],
        [4, "환불", None, "N/A", "2024-04-01", "13529", None, "c"],
    ]
    result, query = parse("result.xlsx", await chat.files.content(answer.file)).sheets
    assert [cell.text for cell in result.rows[1].cells][5:7] == ["04524", "=1+1"]
    assert query.rows[0].cells[0].text.startswith("SELECT * FROM 문의_내역")


async def test_a_workbooks_own_values_and_hidden_rows(chat):
    def edit(sheet):
        sheet.row_dimensions[3].hidden = True
        sheet["B2"].number_format = "0%"
        sheet["D2"].number_format = "000-0000-0000"

    rows = [["Day", "Share", "Paid", "Phone"], [date(2024, 1, 2), 0.125, True, 1012345678]]
    rows.append([date(2024, 1, 3), 0.5, False])
    await chat.add("order.xlsx", xlsx(rows, edit))
    answer = await chat.query("SELECT * FROM t_order")
    assert answer.rows == [
        [2, 0, "2024-01-02", 0.125, "TRUE", "010-1234-5678"],
        [3, 1, "2024-01-03", 0.5, "FALSE", None],
    ]


async def test_only_relevant_schemas_are_given_and_their_examples_run(chat):
    await chat.add("staff.csv", "Name,Salary\nKim,10\nLee,20\n")
    text = await chat.describe("어떤 문의 유형이 가장 많나요?")
    assert "CREATE TABLE 문의_내역" in text and "'환불', '배송'" in text and "300 to 9000" in text
    assert "Salary" not in text and text.endswith("by name: staff.")
    for question in ("the highest salaries", "staff"):
        assert re.findall(r"CREATE TABLE (\w+)", await chat.describe(question)) == ["staff"]
    examples = re.findall(r"^SELECT .*;$", text, re.MULTILINE)
    answers = await asyncio.gather(*map(chat.query, examples))
    assert [answer.rows[0] for answer in answers] == [[4], ["환불", 3, 75], [2, "환불"], ["2024-03", 1500]]


async def test_a_year_of_sheets_is_one_query_and_names_stay_put(chat):
    await chat.add("2024.xlsx", xlsx([["N"], [0]], **{f"{n}월": [["N"], [n]] for n in range(1, 13)}))
    await chat.add("문의 내역.csv", "N,M\n100,1\n")
    tables = [*(f"t_2024_{n}월" for n in range(1, 13)), '"문의_내역_2"']
    union = " UNION ALL ".join(f"SELECT n FROM {table}" for table in tables)
    answer = await chat.query(f"SELECT sum(n), (SELECT count(*) FROM 문의_내역) FROM ({union})")
    assert answer.rows == [[178, 4]]


async def test_a_misspelt_name_is_an_error_that_lists_the_right_ones(chat):
    error = await chat.error('SELECT "문의유형", count(*) FROM 문의_내역 GROUP BY 1')
    assert "no such column: 문의유형" in error.detail and '"문의 유형"' in error.detail
    assert "The tables are: 문의_내역." in (await chat.error("SELECT * FROM chats")).detail
    answer = await chat.query("""SELECT 'a "b" c' AS "x""y", value FROM json_each('[1]') -- it's fine""")
    assert (answer.columns, answer.rows) == (['x"y', "value"], [['a "b" c', 1]])


async def test_only_one_select_runs(chat, tmp_path):
    statements = [
        "DELETE FROM 문의_내역",
        "WITH x AS (SELECT 1) UPDATE 문의_내역 SET 금액 = 0",
        "SELECT 1; DROP TABLE 문의_내역",
        f"ATTACH '{tmp_path}/deskhand.db' AS own",
        f"VACUUM INTO '{tmp_path}/copy.db'",
        "PRAGMA hard_heap_limit = 0",
        "SELECT load_extension('none')",
        "-- nothing",
    ]
    errors = await asyncio.gather(*map(chat.error, statements))
    assert [error.code for error in errors] == ["sql_refused"] * len(statements)
    assert not (tmp_path / "copy.db").exists()


async def test_time_and_memory_are_bounded(chat):
    chat.limit(sql_seconds=60, sql_megabytes=16)
    assert (await chat.error(f"{ENDLESS} SELECT randomblob(9999) FROM n ORDER BY 1")).code == "sql_memory"
    chat.limit(sql_seconds=0.3)
    assert (await chat.error(f"{ENDLESS} SELECT count(*) FROM n")).code == "sql_timeout"
    assert "20,000" in (await chat.error("SELECT 1" + " " * 20_000)).detail


async def test_a_system_without_fork_runs_and_stops_a_query(chat, monkeypatch):
    expected = (await chat.query("SELECT 금액 FROM 문의_내역")).rows
    monkeypatch.setattr(workers, "FORKS", False)
    assert (await chat.query("SELECT 금액 FROM 문의_내역")).rows == expected
    chat.limit(sql_seconds=0.1)
    assert (await chat.error(f"{ENDLESS} SELECT count(*) FROM n")).code == "sql_timeout"


@pytest.mark.skipif(sys.platform != "linux", reason="It finds the worker in /proc")
async def test_a_cancel_ends_the_worker(chat):
    await chat.describe()
    chat.limit(sql_seconds=100)
    forker = await workers.run(os.getppid, seconds=60)
    running = Path(f"/proc/{forker}/task/{forker}/children").read_text
    await asyncio.to_thread(eventually, lambda: not running())
    query = asyncio.create_task(chat.query(f"{ENDLESS} SELECT count(*) FROM n"))
    await asyncio.to_thread(eventually, running)
    query.cancel()
    await asyncio.to_thread(eventually, lambda: not running())
    assert query.cancelled()


async def test_odd_values_are_json_and_an_empty_result_is_no_error(chat):
    answer = await chat.query(
        "SELECT x'00ff', 1e999, 0.1 + 0.2, 9007199254740993, hex(zeroblob(900)), char(0)"
    )
    assert answer.rows == [["00ff", "inf", 0.3, "9007199254740993", "0" * 300 + "…", "\ufffd"]]
    answer = await chat.query("SELECT 금액 FROM 문의_내역 WHERE 0")
    assert (answer.columns, answer.total) == (["금액"], 0)


async def test_a_result_too_large_for_a_file_keeps_its_true_total(chat):
    nulls = ", ".join(["NULL"] * 1_999)
    answer = await chat.query(f"{ENDLESS} SELECT i, {nulls} FROM n LIMIT 3100")
    assert (answer.total, answer.exported, answer.width, len(answer.rows)) == (3100, 3000, 2000, 50)


async def test_another_user_has_no_tables_here(chat):
    await chat.query("SELECT * FROM 문의_내역")
    with pytest.raises(NotFound):
        await chat.tables.query(chat.id, "lee", "SELECT * FROM 문의_내역")


async def test_a_document_that_was_stored_without_sheets_is_queried(chat, db):
    await chat.add("manual.pdf", pdf([["Refunds take three days"]]))
    broken = await chat.add("broken.pdf", pdf([["Lost"]]))
    await db.write(lambda c: c.execute(files.update().where(files.c.kind == "pdf").values(sheets=None)))
    await chat.files.discard([broken.id])
    await chat.add("manual.csv", "name,price\nMug,3\n")
    assert (await chat.query("SELECT text FROM manual_sections")).rows == [["Refunds take three days"]]
    assert (await chat.query("SELECT name FROM manual")).rows == [["Mug"]]


@pytest.mark.parametrize(
    ("name", "schema", "written"),
    [
        ("guide", {"type": "string", "format": "uri"}, "https://example.com/a"),
        ("help_url", {"type": "string"}, "https://example.com/a"),
        ("links", {"type": "array", "items": {"type": "string"}}, ["https://example.com/a"]),
        ("note", {"type": "string"}, " Guide (https://example.com/a)"),
    ],
)
def test_a_field_for_a_url_takes_the_address_of_a_link(name, schema, written):
    shape = SimpleNamespace(field=lambda _: Field((name,), schema, None))
    assert Column(shape, name, name).from_sql(" Guide (https://example.com/a)") == written
