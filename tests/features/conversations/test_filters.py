"""Which part of a list a statement needs, and the keys that a pack gives for it."""

from datetime import UTC, date, datetime, timedelta

import pytest

from deskhand.cli.pack import check
from deskhand.features.sql.filtering import only_id, wanted_by
from deskhand.packs.conversations import ListFilter
from deskhand.packs.loader import load_pack
from deskhand.records.filters import Wanted
from deskhand.records.shape import shape_of
from deskhand.tables.statements import Sql
from tests.support.sandbox import CHANNEL_PACK, copy_channel_pack

ENV = {"DESKHAND_SANDBOX_URL": "http://127.0.0.1:1", "DESKHAND_SANDBOX_SECRET": "never-used"}
ALL = "SELECT * FROM api.conversations"
SINCE = "started_at >= '2025-03-10'"


@pytest.fixture(scope="module")
def shape():
    return shape_of(load_pack(CHANNEL_PACK, ENV), "conversations")


def days(sql, shape):
    wanted = wanted_by(Sql(sql), shape)
    return tuple(each and f"{each:%m-%d}" for each in (wanted.since, wanted.until))


@pytest.mark.parametrize(
    ("sql", "period"),
    [
        (f"{ALL} WHERE {SINCE}", ("03-09", None)),
        (f"{ALL} c, json_each(c.messages) WHERE (1 OR 2) AND c.{SINCE} GROUP BY 1", ("03-09", None)),
        (
            f"{ALL} WHERE date(started_at) BETWEEN '2025-03-10' AND date('2025-03-10', '+6 days')",
            ("03-09", "03-18"),
        ),
        (f"{ALL} WHERE date(started_at) = '2025-03-10' -- OR 1", ("03-09", "03-12")),
        (f"{ALL} WHERE started_at >= '2025-03'", ("02-28", None)),
        (
            f"WITH w AS ({ALL} WHERE {SINCE}) SELECT count(*) AS conversations FROM w WHERE 1 OR 2",
            ("03-09", None),
        ),
        (f"{ALL} WHERE {SINCE} UNION {ALL} WHERE started_at > '2025-02-10'", ("02-09", None)),
    ],
)
def test_a_plain_condition_narrows_the_list(shape, sql, period):
    assert days(sql, shape) == period


@pytest.mark.parametrize(
    "sql",
    [
        f"{ALL} WHERE {SINCE} OR rating = 1",
        f"{ALL} WHERE NOT {SINCE}",
        f"{ALL} WHERE {SINCE} = 0",
        f"{ALL} WHERE {SINCE} IS NOT TRUE",
        f"{ALL} WHERE 0 BETWEEN 0 AND {SINCE}",
        f"{ALL} WHERE CASE WHEN 1 AND {SINCE} AND 1 THEN 0 ELSE 1 END",
        f"{ALL} WHERE date(started_at, '+1 year') >= '2025-03-10'",
        f"{ALL} c JOIN notes n WHERE n.{SINCE}",
        f"{ALL} WHERE rating > (SELECT avg(rating) FROM api.conversations WHERE {SINCE})",
        f"{ALL} UNION SELECT * FROM notes WHERE {SINCE}",
        f"SELECT count(*) FILTER (WHERE {SINCE}), count(*) FROM conversations",
        f"{ALL} WHERE",
    ],
)
def test_a_condition_that_other_rows_can_pass_narrows_nothing(shape, sql):
    assert days(sql, shape) == (None, None)


def test_relative_times_values_and_ids(shape):
    wanted = wanted_by(
        Sql(f"{ALL} WHERE started_at > datetime('now', '-7 days') AND outcome = 'resolved'"), shape
    )
    assert timedelta(days=8) <= datetime.now(UTC) - wanted.since < timedelta(days=9, minutes=1)
    assert wanted.query(shape.resource.filter)["outcome"] == "resolved"
    assert [only_id(Sql(f"{ALL} WHERE id {test}"), shape) for test in ("= 7", "> 7", "= 7 OR 1")] == [
        7,
        None,
        None,
    ]


@pytest.mark.parametrize(
    ("format", "query"),
    [
        ("date-time", {"a": "2025-03-09T23:59:59Z", "b": "2025-03-11T00:00:00Z"}),
        ("date", {"a": str(date(2025, 3, 9)), "b": "2025-03-12"}),
        ("seconds", {"a": 1741564799, "b": 1741651200}),
        ("milliseconds", {"a": 1741564799000, "b": 1741651200000}),
    ],
)
def test_a_period_is_written_as_the_api_takes_it(format, query):
    wanted = Wanted(datetime(2025, 3, 10, tzinfo=UTC), datetime(2025, 3, 11, tzinfo=UTC))
    assert wanted.query(ListFilter(time="at", since="a", until="b", format=format)) == query


def test_a_pack_is_told_what_its_conversations_lack(tmp_path, capsys):
    copy_channel_pack(folder := tmp_path / "pack")
    text = (folder / "pack.yaml").read_text("utf-8")
    for old, new in {
        "resource: conversations": "resource: rules\n  transcript: GET /channels/{channel_id}/billing",
        "tasks: {type": "task: {type",
        "    key: [title]\n": "    key: [title]\n    filter: {time: at, days: 7}\n",
    }.items():
        text = text.replace(old, new)
    (folder / "pack.yaml").write_text(text, "utf-8")
    assert check(folder, ENV, None) == 1
    printed = " ".join(capsys.readouterr().out.split())
    for fault in (
        "needs filter.time",
        "only read",
        "is not allowed",
        "no resource task.",
        "must be read whole",
    ):
        assert fault in printed
