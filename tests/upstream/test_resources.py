import pytest
from aiohttp import web

from deskhand.core.errors import Blocked, SetupError, UpstreamError
from deskhand.records.listing import get_record, list_records
from tests.upstream.mocks import RULES, reply, user

ALL = [{"id": n, "title": f"규칙 {n}"} for n in range(7)]
SIZED = {"size_param": "limit", "size": 100}


def window(start):
    """Like Gitea, it silently gives fewer records than were asked for."""
    return ALL[int(start) : int(start) + 3]


def after(start):
    return int(start) + 3 if int(start) + 3 < len(ALL) else None


def numbered(seen):
    return window((int(seen.query["page"]) - 1) * 3)


def by_cursor(seen):
    start = seen.query.get("since", 0)
    return {"rules": window(start), "next": after(start)}


def by_link(seen):
    start = seen.query.get("from", 0)
    address = f"http://{seen.headers['Host']}{seen.path}"
    links = f'<{address}?from=0>; rel="first"' + (
        f', <{address}?from={after(start)}>; rel="next"' if after(start) else ""
    )
    return reply(window(start), Link=links)


def by_url(seen):
    start = seen.query.get("from", 0)
    return {"rules": window(start), "next_page_uri": after(start) and f"{seen.path}?from={after(start)}"}


def in_body(seen):
    assert (seen.json["state"], seen.json["pagination"]["per_page"]) == ("all", 100)
    start = seen.json["pagination"].get("after", 0)
    return {"rules": window(start), "pages": {"next": after(start)}}


@pytest.fixture
def listing(api, connect):
    async def read(paging=None, **resource):
        resource = {"list": f"GET {RULES}", "paging": paging} | resource
        return await list_records(connect(f"{api.url}/v1", resources={"rules": resource}), user(), "rules")

    return read


# With no total to compare, the two full pages are read a second time.
STYLES = {
    "cursor": ({"style": "cursor", "param": "since", "next": "next", **SIZED}, "rules", by_cursor, 3),
    "page": ({"style": "page", **SIZED}, None, numbered, 6),
    "page, ignored": ({"style": "page"}, None, lambda _: ALL, 2),
    "page, 404 at the end": ({"style": "page"}, None, lambda seen: numbered(seen) or reply(status=404), 6),
    "page, last one repeated": ({"style": "page"}, None, lambda seen: numbered(seen) or ALL[6:], 6),
    "page, total header": (
        {"style": "page", "total_header": "X-Total-Count", **SIZED},
        None,
        lambda seen: reply(numbered(seen), X_Total_Count=7),
        3,
    ),
    "offset, total": (
        {"style": "offset", "total": "count", **SIZED},
        "rules",
        lambda seen: {"rules": window(seen.query["offset"]), "count": 7},
        3,
    ),
    "last ID, more": (
        {"style": "cursor", "param": "after", "next": "rules[-1].id", "more": "more"},
        "rules",
        lambda seen: {"rules": window(n := int(seen.query.get("after", -1)) + 1), "more": bool(after(n))},
        3,
    ),
    "link": ({"style": "link"}, None, by_link, 3),
    "url": ({"style": "url", "next": "next_page_uri"}, "rules", by_url, 3),
    "none": (None, None, lambda _: ALL, 1),
}


@pytest.mark.parametrize(("paging", "items", "answer", "requests"), STYLES.values(), ids=STYLES)
async def test_every_page_is_read(api, listing, paging, items, answer, requests):
    api.answer = answer
    found = await listing(paging, items=items)
    assert (found.records, found.complete, len(api.seen)) == (ALL, True, requests)


async def test_paging_in_a_post_body(api, listing):
    api.answer = in_body
    paging = {"style": "cursor", "param": "pagination.after", "next": "pages.next", "send_in": "body"}
    paging |= {"size_param": "pagination.per_page", "size": 100, "send": {"state": "all"}}
    found = await listing(paging, list=f"POST {RULES}/search", items="rules")
    assert (found.records, found.complete) == (ALL, True)


async def test_a_record_pushed_onto_two_pages_counts_once_but_twins_with_no_id_stay(api, listing):
    twin = {"title": "twin"}
    pages = [[ALL[0], twin], [ALL[0], ALL[1], twin], []]
    api.answer = lambda seen: pages[int(seen.query["page"]) - 1]
    assert (await listing({"style": "page"})).records == [ALL[0], twin, ALL[1], twin]


CUT_OFF = {
    "more than 4 records": ({"style": "page", "max_records": 4}, numbered, 4),
    "after 2 pages": ({"style": "page", "max_pages": 2}, numbered, 6),
    "counts 7 records but gave 3": ({"style": "link"}, lambda _: reply(window(0), X_Total_Count=7), 3),
    "declares no paging": (None, by_link, 3),
    "ignore page": ({"style": "page", "size_param": "limit", "size": 3}, lambda _: window(0), 3),
    "circle": ({"style": "cursor", "next": "[0].title"}, lambda _: window(0), 3),
}


@pytest.mark.parametrize("reason", CUT_OFF)
async def test_a_list_that_is_cut_off_says_so(api, listing, reason):
    paging, api.answer, count = CUT_OFF[reason]
    found = await listing(paging)
    assert (found.records, found.complete) == (ALL[:count], False)
    assert reason in found.reason


@pytest.mark.parametrize(
    "address", ["{other}/v1/channels/1/rules", "/v1/channels/2/rules", "/v1/billing", "http://["]
)
async def test_a_next_page_elsewhere_is_not_followed(api, listing, closed_url, address):
    api.answer = lambda _: {"rules": ALL, "next": address.format(other=closed_url)}
    found = await listing({"style": "url", "next": "next"}, items="rules")
    assert (found.complete, len(api.seen)) == (False, 1)


async def test_a_next_page_cannot_name_another_channel(api, listing):
    api.answer = lambda _: {"rules": ALL, "next": "?channel_id=2"}
    with pytest.raises(Blocked):
        await listing({"style": "url", "next": "next"}, items="rules")


@pytest.mark.parametrize(
    "second", [lambda _: reply(status=403), {"other": []}, {"rules": [1]}, lambda _: web.Response(text="<p>")]
)
async def test_a_page_that_cannot_be_read_is_an_error_not_an_end(api, listing, second):
    api.script = [{"rules": ALL}, second]
    with pytest.raises(UpstreamError, match="Could not read rules"):
        await listing({"style": "page"}, items="rules")


@pytest.mark.parametrize(("items", "body"), [(None, "null\n"), ("rules", '{"rules": null}')])
async def test_null_is_an_empty_list(api, listing, items, body):
    api.answer = lambda _: web.Response(text=body)
    found = await listing(items=items)
    assert (found.records, found.complete) == ([], True)


async def test_a_single_resource_is_one_record(api, listing):
    api.script = [{"settings": {"bot": True}}]
    assert (await listing(single=True, items="settings")).records == [{"bot": True}]


async def test_one_record_by_id(api, connect):
    gateway = connect(
        resources={"rules": {"list": f"GET {RULES}", "get": f"GET {RULES}/{{id}}", "record": "rule"}}
    )
    api.script = [{"rule": ALL[1]}, reply(status=404), reply(status=403)]
    assert await get_record(gateway, user(), "rules", "가 1?b") == ALL[1]
    assert api.seen[0].path == "/channels/1/rules/가 1?b"
    assert await get_record(gateway, user(), "rules", 2) is None
    with pytest.raises(UpstreamError, match="403"):
        await get_record(gateway, user(), "rules", 3)
    with pytest.raises(Blocked):
        await get_record(gateway, user(), "rules", "..")


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"paging": {"style": "cursor"}}, "needs next"),
        ({"paging": {"style": "url", "next": "a["}}, "not a JMESPath"),
        ({"paging": {"style": "page", "size": 5}}, "go together"),
        ({"auth": {"headers": {"x-key": "top-secret\nHost: x"}}}, "one line"),
        ({"auth": {"headers": {"Authorization": "top-secret"}, "basic": {"username": "a"}}}, "only one"),
    ],
)
async def test_a_wrong_setting_stops_the_pack_without_showing_a_secret(connect, keys, cause):
    with pytest.raises(SetupError, match=cause) as raised:
        connect(**keys)
    assert "top-secret" not in str(raised.value)
