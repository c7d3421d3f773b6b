"""A list is whole, or is known not to be."""

import pytest
from aiohttp import web

from deskhand.core.errors import UpstreamError
from deskhand.records.listing import get_record, list_records
from tests.upstream.mocks import RULES, reply, user

PAGE = [{"id": 1, "next": 2, "count": 9}, {"id": 2, "has_more": True}]
NEXT = "/channels/1/rules?after=2"


@pytest.fixture
def listing(connect):
    async def read(paging=None, items="data"):
        resource = {"list": f"GET {RULES}", "paging": paging, "items": items}
        return await list_records(connect(resources={"rules": resource}), user(), "rules")

    return read


@pytest.mark.parametrize(
    ("body", "headers", "paging"),
    [
        ({}, {"Next_Page": NEXT}, {"style": "url", "next_header": "Next-Page"}),
        ({}, {"X_Next_Page": 2}, {"style": "page"}),
        ({}, {"X_Next_Cursor": "abc"}, {"style": "cursor", "next_header": "X-Next-Cursor"}),
        ({}, {"X_WP_Total": 3}, {"style": "page", "total_header": "X-WP-Total"}),
        ({}, {"X_HasMore": "true"}, None),
        ({}, {"Content_Range": "0-1/3"}, None),
        ({"count": 3, "next": NEXT, "previous": None}, {}, {"style": "url", "next": "next"}),
        ({"@odata.nextLink": NEXT}, {}, {"style": "url", "next": '"@odata.nextLink"'}),
        ({"_links": {"next": {"href": NEXT}}}, {}, {"style": "url", "next": "_links.next.href"}),
        (
            {"links": [{"rel": "next", "href": NEXT}]},
            {},
            {"style": "url", "next": "links[?rel=='next'].href | [0]"},
        ),
        ({"nextPageToken": "abc"}, {}, {"style": "cursor", "next": "nextPageToken"}),
        (
            {"response_metadata": {"next_cursor": "abc"}},
            {},
            {"style": "cursor", "next": "response_metadata.next_cursor"},
        ),
        ({"offset": "itr/rec"}, {}, {"style": "cursor", "next": "offset"}),
        ({"has_more": True}, {}, None),
        ({"last": False}, {}, None),
        ({"meta": {"pagination": {"total_pages": 2}}}, {}, {"style": "page"}),
        ({"total": 3}, {}, {"style": "page", "total": "total"}),
    ],
)
async def test_a_sign_of_a_next_page_cuts_the_list_off(api, listing, body, headers, paging):
    api.answer = lambda _: reply({"data": PAGE, **body}, **headers)
    found = await listing()
    assert (found.records, found.complete, found.paging) == (PAGE, False, paging)
    assert "declares no paging" in found.reason


@pytest.mark.parametrize(
    ("body", "headers"),
    [
        ({}, {"X_Next_Page": "", "X_Total": 2, "X_Total_Pages": 1}),
        ({"count": 2, "next": None}, {}),
        ({"next_cursor": "0", "offset": 0}, {}),
        ({"meta": {"has_more": False, "after_cursor": "abc"}, "links": {"next": NEXT}}, {}),
        ({"last": True, "totalPages": 1}, {}),
        ({"owner": {"next": "Kim", "count": 9}}, {}),
    ],
)
async def test_a_last_page_is_whole(api, listing, body, headers):
    api.answer = lambda _: reply({"data": PAGE, **body}, **headers)
    assert (await listing()).complete


async def test_a_filter_in_items_does_not_make_a_count_a_sign(api, listing):
    api.answer = lambda _: {"data": PAGE, "count": 2}
    assert (await listing(items="data[?id == `1`]")).complete


async def test_the_pack_can_say_that_a_sign_means_something_else(api, listing):
    api.script = [{"data": PAGE, "total": 900}, {"data": PAGE, "next": "Monday"}]
    assert (await listing({"style": "none"})).complete
    assert (await listing({"style": "none", "more": "`false`"})).complete


@pytest.mark.parametrize("paging", [{"style": "link"}, {"style": "cursor", "next": "nxt"}, {"style": "page"}])
async def test_paging_of_the_wrong_kind_cuts_the_list_off(api, listing, paging):
    api.answer = lambda _: {"data": PAGE, "next": NEXT}
    found = await listing(paging)
    assert (found.complete, found.paging) == (False, {"style": "url", "next": "next"})


@pytest.mark.parametrize(("style", "pointer"), [("url", NEXT), ("cursor", "2")])
async def test_the_next_page_is_named_in_a_header(api, listing, style, pointer):
    api.script = [reply({"data": PAGE}, Next_Page=pointer), {"data": [{"id": 3}]}]
    found = await listing({"style": style, "next_header": "next-page", "param": "after"})
    assert ([each["id"] for each in found.records], found.complete) == ([1, 2, 3], True)
    assert api.seen[1].target == NEXT


def moving(api, ids, edit, counted):
    """Serves `ids` three to a page, and calls `edit` with the number of each request that it has answered."""

    def answer(seen):
        start = int(seen.query["offset"]) if "offset" in seen.query else int(seen.query["page"]) * 3 - 3
        body = {"data": [{"id": n} for n in ids[start : start + 3]]} | (
            {"count": len(ids)} if counted else {}
        )
        edit(len(api.seen))
        return body

    api.answer = answer


COUNTED = [
    ({"style": style} | total, counted)
    for style in ("offset", "page")
    for total, counted in (({}, False), ({}, True), ({"total": "count"}, True))
]
EDITS = {
    "delete": lambda ids: ids.pop(0),
    "add": lambda ids: ids.insert(0, 99),
    "delete two, add one": lambda ids: (ids.pop(0), ids.pop(0), ids.append(99)),
}


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize(("paging", "counted"), COUNTED)
async def test_no_record_is_missed_when_the_list_changes_during_the_read(api, listing, paging, counted, edit):
    for size, moment in ((4, 1), (7, 1), (7, 2), (9, 2), (10, 3)):
        ids = list(range(size))
        api.seen.clear()
        moving(api, ids, lambda n, ids=ids, moment=moment: n == moment and EDITS[edit](ids), counted)
        found = await listing(paging)
        read = [each["id"] for each in found.records]
        assert found.complete
        assert (set(ids) - {99} - set(read), len(read)) == (set(), len(set(read))), (size, moment)


async def test_offsets_show_a_delete_that_an_add_hides_from_the_total(api, listing):
    ids = list(range(7))
    moving(api, ids, lambda n: n == 1 and (ids.pop(0), ids.append(7)), counted=True)
    assert [each["id"] for each in (await listing({"style": "offset", "total": "count"})).records] == ids


@pytest.mark.parametrize(("paging", "counted"), COUNTED)
async def test_a_list_that_never_holds_still_is_cut_off(api, listing, paging, counted):
    ids = list(range(90))
    moving(api, ids, lambda _: ids.pop(0), counted)
    ids += range(100, 190)
    found = await listing(paging)
    assert (found.complete, "kept changing" in found.reason) == (False, True)


@pytest.mark.parametrize("strict", [True, False])
async def test_an_api_that_takes_only_whole_pages_as_offsets_is_read(api, listing, strict):
    def answer(seen):
        page, odd = divmod(int(seen.query["offset"]), 3)
        return (
            reply(status=400) if odd and strict else {"data": [{"id": n} for n in range(6)][page * 3 :][:3]}
        )

    api.answer = answer
    found = await listing({"style": "offset"})
    assert (len(found.records), found.complete) == (6, True)


async def test_a_web_page_is_neither_a_list_nor_a_record(api, connect, audit):
    api.answer = lambda _: web.Response(text="<!DOCTYPE html><form>Sign in</form>", content_type="text/html")
    gateway = connect(resources={"rules": {"list": f"GET {RULES}", "get": f"GET {RULES}/{{id}}"}})
    for read in (list_records(gateway, user(), "rules"), get_record(gateway, user(), "rules", 1)):
        with pytest.raises(UpstreamError, match="web page"):
            await read
    assert [each.outcome for each in audit] == ["error", "error"]
