import email
from urllib.parse import parse_qsl, unquote

import pytest

from deskhand.core.calls import Call
from deskhand.core.errors import BadInput
from tests.upstream.mocks import READ, RULES, WRITE, user

OBJECT = {"type": "object", "properties": {"a": {}, "b": {}}}


def spec(method, **operation):
    return {"openapi": "3.0.0", "paths": {RULES: {method: operation}}}


def taking(media_type):
    return spec("post", requestBody={"content": {media_type: {"schema": {}}}})


@pytest.mark.parametrize(
    ("declared", "value", "sent"),
    [
        ({}, True, "q=true"),
        ({}, None, ""),
        ({}, [1, 2], "q=1&q=2"),
        ({"explode": False}, [1, 2], "q=1,2"),
        ({"style": "spaceDelimited"}, [1, 2], "q=1 2"),
        ({"style": "pipeDelimited"}, [1, 2], "q=1|2"),
        ({"schema": OBJECT}, {"a": 1, "b": "가"}, "a=1&b=가"),
        ({"schema": OBJECT}, {"_method": "DELETE"}, "q[_method]=DELETE"),
        ({"explode": False}, {"a": 1, "b": 2}, "q=a,1,b,2"),
        ({"style": "deepObject"}, {"a": {"b": 1}}, "q[a][b]=1"),
        ({"content": {"application/json": {"schema": {}}}}, {"a": 1}, 'q={"a":1}'),
    ],
)
async def test_a_query_parameter_follows_its_style(api, connect, declared, value, sent):
    gateway = connect(spec=spec("get", parameters=[{"name": "q", "in": "query"} | declared]))
    await gateway.read(user(), Call("GET", READ.path, {"q": value}))
    assert unquote(api.seen[0].target.partition("?")[2]) == sent


async def test_a_form_body(api, connect):
    body = {"Name": "환불 & a=b", "Tags": ["a", "b"], "On": False, "Note": None, "Meta": {"k": 1}}
    await connect(spec=taking("application/x-www-form-urlencoded")).write(
        user(), Call("POST", WRITE.path, body=body)
    )
    assert api.seen[0].headers["Content-Type"] == "application/x-www-form-urlencoded"
    assert parse_qsl(api.seen[0].body.decode()) == [
        ("Name", "환불 & a=b"), ("Tags", "a"), ("Tags", "b"), ("On", "false"), ("Meta[k]", "1"),
    ]  # fmt: skip


async def test_a_multipart_body(api, connect):
    await connect(spec=taking("multipart/form-data")).write(user(), WRITE)
    seen = api.seen[0]
    message = email.message_from_bytes(
        f"Content-Type: {seen.headers['Content-Type']}\r\n\r\n".encode() + seen.body
    )
    (part,) = message.get_payload()
    assert part.get_param("name", header="Content-Disposition") == "title"
    assert part.get_payload(decode=True).decode() == "환불"


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (Call("POST", WRITE.path, body={"a": float("nan")}), "NaN"),
        (Call("POST", WRITE.path, body={"a": "\ud800"}), "Unicode"),
        (Call("GET", READ.path, {"a": "\ud800"}), "Unicode"),
        (Call("GET", READ.path, body={"a": 1}), "has no body"),
    ],
)
async def test_what_cannot_be_sent_is_refused_by_the_check(connect, call, cause):
    with pytest.raises(BadInput, match=cause):
        connect().check(user(), call)


async def test_a_form_cannot_be_given_as_ready_made_text(connect):
    gateway = connect(spec=taking("application/x-www-form-urlencoded"))
    with pytest.raises(BadInput, match="must be an object"):
        gateway.check(user(), Call("POST", WRITE.path, body="channel_id=2"))
