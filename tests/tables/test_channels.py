"""Statements over several channels' records, each job in a real worker process."""

import asyncio
import unicodedata

import pytest

from deskhand.core import workers
from deskhand.core.errors import BadInput
from deskhand.tables.channels import ChannelTable
from deskhand.tables.statements import Sql
from deskhand.tables.stored import Rows
from tests.tables.test_queries import ENDLESS, chat, store_settings  # noqa: F401


class Api:
    """Gives `rules` from memory, and remembers which resources were asked for."""

    names = ("rules", "teams")

    def __init__(self, **titles):
        self.channels, self.read = list(titles), []
        self.rows = {c: [(n, title, c) for n, title in enumerate(each, 1)] for c, each in titles.items()}

    async def load(self, names, sql):
        self.read += names
        return [
            ChannelTable("rules", [("id", "NUMERIC"), ("title", "TEXT"), ("_channel", "TEXT")], self.rows)
        ]

    def describe(self, name):
        return "api.rules(id, title)"


@pytest.fixture
def tables(chat):  # noqa: F811
    class Bound:
        add, limit, describe = chat.add, chat.limit, chat.describe

        async def query(self, sql, api):
            return (await chat.tables.query(chat.id, "kim", sql, api)).rows

        async def change(self, sql, api, most=1000):
            difference = await chat.tables.change(chat.id, "kim", sql, api, most)
            return [(row.channel, row.row, row.values) for row in difference.rows]

        async def derive(self, sql, api):
            found = await chat.tables.rows(chat.id, "kim", sql, api, 10)
            return found, (await chat.tables.store(chat.id, "kim", "derived", found)).name

        async def error(self, sql, api, most=1000):
            with pytest.raises(BadInput) as caught:
                await self.change(sql, api, most)
            return caught.value

    return Bound()


async def test_a_select_sees_all_channels_and_a_write_one_at_a_time(tables):
    api = Api(a=["x", "y"], b=["z"], c=[])
    assert await tables.query("SELECT _channel, count(*) FROM api.rules GROUP BY 1", api) == [
        ["a", 2],
        ["b", 1],
    ]
    seen = "current_channel() || ':' || total(id) || ':' || count(*)"
    sql = f"INSERT INTO api.rules (title) SELECT {seen} FROM rules"
    assert await tables.change(sql, api) == [
        (channel, None, {"title": title})
        for channel, title in zip("abc", ["a:3.0:2", "b:1.0:1", "c:0.0:0"], strict=True)
    ]
    assert api.read == ["rules", "rules"]


async def test_one_process_serves_500_channels_from_one_sheet(tables, monkeypatch):
    await tables.add("names.csv", "channel,title\n" + "".join(f"c{n},for {n}\n" for n in range(500)))
    await tables.describe()
    started, start = [], workers.run
    monkeypatch.setattr(workers, "run", lambda *a, **k: started.append(a) or start(*a, **k))
    sql = "UPDATE api.rules SET title = (SELECT title FROM names WHERE channel = current_channel())"
    changed = await tables.change(sql, Api(**{f"c{n}": ["old"] for n in range(500)}))
    assert changed == [(f"c{n}", 0, {"title": f"for {n}"}) for n in range(500)] and len(started) == 1


async def test_a_table_made_from_records_stays_in_their_channel(tables):
    api = Api(a=["007"], b=[" z "])
    found, name = await tables.derive("SELECT title AS copy, 'b' AS _channel FROM api.rules", api)
    assert found == Rows(["copy", "_channel"], [["007", "a"], [" z ", "b"]])
    assert await tables.change(f"INSERT INTO api.rules (title) SELECT copy FROM {name}", api) == [
        ("a", None, {"title": "007"}),
        ("b", None, {"title": " z "}),
    ]
    assert await tables.query(f"SELECT copy FROM {name}", Api(b=[])) == [[" z "]]
    found, other = await tables.derive("SELECT _row, 우편번호 FROM 문의_내역 LIMIT 1", api)
    assert await tables.query(f"SELECT * FROM {other}", api) == [[2, "04524"]] and other != name


async def test_a_reused_rowid_is_another_record(tables):
    sql = """
        DELETE FROM api.rules WHERE id = 3; INSERT INTO api.rules (title) VALUES ('new; one');
        INSERT OR REPLACE INTO api.rules (rowid, title) VALUES (1, 'over');
        INSERT INTO api.rules (title) VALUES ('brief'); DELETE FROM api.rules WHERE title = 'brief';
        WITH two AS (SELECT 2) UPDATE api.rules SET title = title WHERE id IN two -- the end;
    """
    assert await tables.change(sql, Api(a=["x", "y", "z"])) == [
        *(("a", 0, None), ("a", 2, None)),
        *(("a", None, {"title": "over"}), ("a", None, {"title": "new; one"})),
    ]


async def test_text_functions_handle_unicode(tables):
    jamo = ", ".join(str(ord(letter)) for letter in unicodedata.normalize("NFD", "봄맞이"))
    cases = {
        f"char({jamo}) LIKE '봄_이'": 1,
        "'ÉCOLE' LIKE '%éco%'": 1,
        "'a\nb' LIKE 'A%B'": 1,
        "'ab' LIKE '%%'": 1,
        "'a.c' LIKE 'a.'": 0,
        "'5%' LIKE '5!%' ESCAPE '!'": 1,
        "'55' LIKE '5!%' ESCAPE '!'": 0,
        "12 LIKE '1_'": 1,
        "NULL LIKE '%'": None,
        "lower('ÄÖ') || upper('é')": "äöÉ",
        r"'전화 1588' REGEXP '\d{4}$'": 1,
        "printf('%.5000c', 'a') REGEXP '(a+)+b'": 0,
        r"regexp_replace('1588-1234 가', '(\d+)-(\d+)', '\2.\1\\')": "1234.1588\\ 가",
    }
    assert await tables.query(f"SELECT {', '.join(cases)}", Api()) == [list(cases.values())]


async def test_only_the_tables_of_api_can_be_written(tables, tmp_path):
    statements = [
        "UPDATE 문의_내역 SET 금액 = 0",
        "UPDATE api.rules SET rowid = 9",
        "UPDATE api.rules SET title = last_insert_rowid()",
        "DELETE FROM api.rules; DROP TABLE api.rules",
        f"DELETE FROM api.rules; ATTACH '{tmp_path}/other.db' AS other",
        "DELETE FROM api.rules; COMMIT",
        "UPDATE api.rules SET title = title WHERE _row_touched(0, 1, 1)",
        "SELECT * FROM api.rules",
    ]
    errors = await asyncio.gather(*(tables.error(each, Api(a=["x"])) for each in statements))
    assert [error.code for error in errors] == ["sql_refused"] * len(statements)
    assert not (tmp_path / "other.db").exists()


async def test_a_stored_real_number_stays_one(tables):
    _, name = await tables.derive("SELECT 990.0 AS price FROM api.rules", Api(a=["x"]))
    assert await tables.query(f"SELECT price / 4 FROM {name}", Api(a=["x"])) == [[247.5]]


async def test_an_error_says_what_a_correction_needs(tables):
    expected = {
        "DELETE FROM api.rule": "The tables are: 문의_내역, api.rules, api.teams.",
        'DELETE FROM api.rules; UPDATE api.rules SET title = "x"': "Statement 2: no such column: x",
        "INSERT INTO api.rules (name) VALUES (1)": "The columns are: api.rules(id, title)",
        "DELETE FROM api.rules WHERE title REGEXP '(?=a)'": "not an RE2 expression",
        "UPDATE api.rules SET title = x'00'": "BLOB",
    }
    errors = await asyncio.gather(*(tables.error(each, Api(a=["x"])) for each in expected))
    assert [
        part for part, error in zip(expected.values(), errors, strict=True) if part not in error.detail
    ] == []


async def test_a_write_keeps_to_the_limits(tables):
    api, endless = Api(a=["x"]), f"{ENDLESS} INSERT INTO api.rules (title) SELECT"
    assert (await tables.error(f"{endless} i FROM n LIMIT 11", api, most=10)).code == "too_many_rows"
    grown = "regexp_replace(printf('%.9999c', 'a'), 'a', printf('%.9999c', 'b'))"
    assert "too big" in (await tables.error(f"UPDATE api.rules SET title = {grown}", api)).detail
    tables.limit(sql_seconds=60, sql_megabytes=16)
    assert (await tables.error(f"{endless} printf('%.9999c', 'a') FROM n", api)).code == "sql_memory"
    tables.limit(sql_seconds=0.3)
    assert (await tables.error(f"{endless} count(*) FROM n", api)).code == "sql_timeout"


@pytest.mark.parametrize(
    ("sql", "resources"),
    [
        ('SELECT teams FROM API."Rules" -- api.teams', ["rules"]),
        ("SELECT 'api.rules' FROM faq JOIN teams", ["teams"]),
        ("SELECT * FROM faq", []),
        ("SELECT * FROM faq f, (SELECT 1 WHERE 1), teams t ORDER BY 1, rules", ["teams"]),
        ("SELECT 1, teams FROM (rules JOIN faq USING (teams)), json_each(teams)", ["rules"]),
        ("SELECT (SELECT 1 FROM faq), teams FROM (SELECT 1, rules)", []),
        ("UPDATE OR IGNORE rules SET a = 1, teams = 2", ["rules"]),
    ],
)
def test_only_named_resources_are_read(sql, resources):
    assert Sql(sql).resources(["rules", "teams", "faq"], ["faq"]) == resources
