import json
import posixpath
from urllib.parse import quote, unquote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deskhand.core.calls import Call
from deskhand.core.errors import BadInput, Blocked
from deskhand.core.identity import Caller, Principal
from deskhand.guardrails.allowlist import authorize
from tests.upstream.mocks import make_pack

RULES = "/channels/{channel_id}/rules"
ALLOW = {
    "shared": ["GET /locales", "GET /{page}"],
    "read": [
        f"GET {RULES}",
        f"GET {RULES}/{{id}}",
        "POST /channels/{channel_id}/search",
        "POST /channels/{channel_id}/reports/{name}",
        "GET /search/rules",
    ],
    "write": [f"POST {RULES}", f"DELETE {RULES}/{{id}}", "POST /channels/{channel_id}/reports/purge"],
}
UNLISTED = [f"DELETE {RULES}/all", f"GET {RULES}/{{id}}:export", "GET /billing"]
seeded = settings(derandomize=True, max_examples=400, deadline=None, database=None)


def spec_of(routes, prefix=""):
    paths = {}
    for method, path in map(str.split, routes):
        paths.setdefault(prefix + path, {})[method.lower()] = {}
    return {"openapi": "3.0.0", "paths": paths}


@pytest.fixture(scope="module")
def pack(tmp_path_factory):
    spec = spec_of([*UNLISTED, *(route for routes in ALLOW.values() for route in routes)])
    return make_pack(
        tmp_path_factory.mktemp("pack"), spec=spec, allow=ALLOW, channel={"list": "GET /channels"}
    )


def caller(channel="1", grants=("1", "2"), role="editor"):
    return Caller(Principal(user="mina", channels=grants, role=role), "production", channel)


def refusal(pack, call, who=None):
    with pytest.raises(Blocked) as raised:
        authorize(pack, who or caller(), call)
    return raised.value


def test_a_listed_call_gets_its_route_kind_and_values(pack):
    permit = authorize(pack, caller(), Call("delete", "/channels/1/rules/7"))
    assert (str(permit.route), permit.kind) == (f"DELETE {RULES}/{{id}}", "write")
    assert permit.values == {"channel_id": "1", "id": "7"}


def test_an_unlisted_call_is_denied_with_a_way_forward(pack):
    assert "find_operations" in refusal(pack, Call("DELETE", "/channels/1")).detail
    assert "allows GET, POST" in refusal(pack, Call("PUT", "/channels/1/rules")).detail
    assert refusal(pack, Call("TRACE", "/channels/1/rules")).code == "not_allowed"
    assert refusal(pack, Call("GET", "/channels/1/rules/")).code == "not_allowed"


@pytest.mark.parametrize(
    "value",
    [
        *["..", ".", "%2e%2e", ".%2E", "..%20", "．．", "%20", "../../2/rules", "..;", "7;x=1", "7%3Bx"],
        *["a%2Fb", "a%5cb", "a\\b", "a／b", "%252e%252e", "%25u002e", "%u002e", "%c0%ae", "100%"],
        *["7?x=1", "7#x", "7\n", "7%0d%0aHost:x", "7%00", "\ud800", "/7", "{id}", "x" * 5000],
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_a_path_that_could_be_read_as_another_is_refused(pack, value):
    assert refusal(pack, Call("GET", f"/channels/1/rules/{value}")).code == "bad_path"


@pytest.mark.parametrize("path", ["", "locales", "//other.invalid/locales", "http://other.invalid/locales"])
def test_a_path_is_relative_to_the_base_url(pack, path):
    assert refusal(pack, Call("GET", path)).code == "bad_path"


@pytest.mark.parametrize("written", ["가 1%3Fb", quote("가 1?b")])
def test_an_unusual_record_id_has_one_spelling(pack, written):
    permit = authorize(pack, caller(), Call("GET", f"/channels/1/rules/{written}"))
    assert (permit.values["id"], permit.path) == ("가 1?b", "/channels/1/rules/%EA%B0%80%201%3Fb")


def test_the_most_specific_template_wins(pack):
    assert authorize(pack, caller(), Call("POST", "/channels/1/reports/weekly")).kind == "read"
    assert authorize(pack, caller(), Call("POST", "/channels/1/reports/purge")).kind == "write"


@pytest.mark.parametrize(
    "line",
    [
        *(f"DELETE /channels/1/rules/{word}" for word in ("all", "ALL", "%61ll", "all.json", "all%20")),
        "GET /channels/1/rules/7:export",
        "GET /channels/1/rules/7%3Aexport",
        "POST /channels/1/reports/PURGE",
        "POST /channels/1/reports/%70urge",
        *(f"GET /{word}" for word in ("billing", "channels", "Channels", "%63hannels", "channels.json")),
    ],
)
def test_another_operation_does_not_slip_through_a_parameter(pack, line):
    assert refusal(pack, Call(*line.split())).code == "not_allowed"


@pytest.mark.parametrize(("url", "in_spec", "in_pack"), [("/v1", "/v1", ""), ("", "", "/v1")])
def test_unlisted_operations_are_found_whichever_side_holds_the_prefix(tmp_path, url, in_spec, in_pack):
    spec = spec_of([f"DELETE {RULES}/all", f"DELETE {RULES}/{{id}}"], in_spec) | {
        "servers": [{"url": in_pack}]
    }
    allow = {"write": [f"DELETE {in_pack}{RULES}/{{id}}"]}
    pack = make_pack(tmp_path, f"https://api.invalid{url}", spec, allow=allow)
    assert authorize(pack, caller(), Call("DELETE", f"{in_pack}/channels/1/rules/7")).kind == "write"
    assert refusal(pack, Call("DELETE", f"{in_pack}/channels/1/rules/all")).code == "not_allowed"


def test_a_refusal_is_the_same_for_any_other_channel(pack):
    refusals = [refusal(pack, Call("GET", f"/channels/{other}/rules")) for other in ("2", "3", "01", "1%20")]
    assert {(each.code, each.detail) for each in refusals} == {
        ("outside_channel", "A call must stay in this chat's channel, 1.")
    }


def test_a_call_needs_a_channel_that_is_selected_and_granted(pack):
    call = Call("GET", "/channels/3/rules")
    assert refusal(pack, call, caller(None)).code == "no_channel"
    assert refusal(pack, call, caller("3")).code == "channel_forbidden"
    assert authorize(pack, caller("3", grants=None), call).kind == "read"


def test_a_route_with_no_channel_must_be_shared(pack):
    assert authorize(pack, caller(None), Call("GET", "/locales")).kind == "shared"
    assert refusal(pack, Call("GET", "/search/rules", {"channel_id": "1"})).code == "no_channel_scope"
    assert refusal(pack, Call("GET", "/locales", {"channel_id": "3"}), caller("3")).code == "outside_channel"


def naming(channel):
    return [
        {"channel_id": channel},
        {"channelId": channel},
        {"channel_ids": ["1", channel]},
        {"channel_id[]": channel},
        {"filter[channel_id]": channel},
        {"filter.channel.id": channel},
        {"channel": {"id": channel}},
        {"channel_id": {"in": [channel]}},
        {"target_channel_id": channel},
        {"a": [{"b": [{"CHANNEL_ID": int(channel)}]}]},
    ]


@pytest.mark.parametrize(("own", "other"), list(zip(naming("1"), naming("2"), strict=True)), ids=str)
def test_the_query_and_the_body_stay_in_the_channel(pack, own, other):
    path = "/channels/1/search"
    assert authorize(pack, caller(), Call("POST", path, own, own)).kind == "read"
    for call in (
        Call("POST", path, other),
        Call("POST", path, body=other),
        Call("POST", path, {"q": json.dumps(other)}),
    ):
        assert refusal(pack, call).code == "outside_channel"


def test_fields_that_only_resemble_the_channel_pass(pack):
    body = {"id": 9, "slack_channel_id": "C1", "channel": "email", "channel_id": None, "method": "GET"}
    assert authorize(pack, caller(), Call("POST", "/channels/1/rules", body=body)).kind == "write"


@pytest.mark.parametrize(
    "name", ["_method", "_METHOD", ".method", "_method[]", "X-HTTP-Method-Override", "sudo"]
)
def test_an_override_is_refused(pack, name):
    assert refusal(pack, Call("POST", "/channels/1/search", {name: "DELETE"})).code == "override"
    assert refusal(pack, Call("POST", "/channels/1/search", body={name: "DELETE"})).code == "override"


def test_a_viewer_reads_but_does_not_write(pack):
    viewer = caller(role="viewer")
    assert authorize(pack, viewer, Call("POST", "/channels/1/search")).kind == "read"
    assert refusal(pack, Call("POST", "/channels/1/rules"), viewer).code == "role_forbidden"


def test_a_body_nested_without_end_is_bad_input(pack):
    body = []
    for _ in range(5000):
        body = [body]
    with pytest.raises(BadInput, match="nested"):
        authorize(pack, caller(), Call("POST", "/channels/1/rules", body=body))


def test_a_channel_of_two_parameters(tmp_path):
    allow = {"shared": ["GET /orgs/{owner}/labels"], "write": ["POST /repos/{owner}/{repo}/labels"]}
    pack = make_pack(tmp_path, channel={"id": "{owner}/{repo}"}, allow=allow)
    who = caller("acme/site", grants=None)
    assert (
        authorize(pack, who, Call("POST", "/repos/acme/site/labels", body={"owner": "acme"})).kind == "write"
    )
    assert authorize(pack, who, Call("GET", "/orgs/acme/labels")).kind == "shared"
    for call in (
        Call("POST", "/repos/acme/shop/labels"),
        Call("POST", "/repos/acme/site/labels", body={"new_owner": "other"}),
        Call("GET", "/orgs/other/labels"),
    ):
        assert refusal(pack, call, who).code == "outside_channel"


PIECES = [
    "/",
    "..",
    ".",
    "%2e",
    "%2F",
    "%252e",
    "%5C",
    "\\",
    ";",
    "?",
    "#",
    " ",
    "%",
    "1",
    "2",
    "all",
    "rules",
    "가",
]


@seeded
@given(st.sampled_from(["GET", "DELETE"]), st.lists(st.sampled_from(PIECES), max_size=6))
def test_whatever_is_permitted_stays_on_its_route_however_it_is_decoded(pack, method, pieces):
    try:
        permit = authorize(pack, caller(), Call(method, "/channels/1/rules/" + "".join(pieces)))
    except Blocked:
        return
    assert not set("?#; \\") & set(permit.path)
    for reading in (permit.path, unquote(permit.path), unquote(unquote(permit.path))):
        parent, _, record = posixpath.normpath(reading.replace("\\", "/")).rpartition("/")
        assert parent == "/channels/1/rules"
        assert (method, record.strip()) != ("DELETE", "all")


@seeded
@given(st.text(max_size=8), st.text(max_size=30))
def test_any_text_is_permitted_in_the_channel_or_blocked(pack, channel, rest):
    try:
        permit = authorize(pack, caller(), Call("GET", f"/channels/{channel}/rules/{rest}"))
    except Blocked:
        return
    assert permit.path.startswith("/channels/1/rules/")


@seeded
@given(st.lists(st.one_of(st.none(), st.text(max_size=5)), max_size=12))
def test_another_channel_is_found_at_any_depth(pack, wrappers):
    body = {"channel_id": "2"}
    for key in wrappers:
        body = [0, body] if key is None else {key: body}
    assert refusal(pack, Call("POST", "/channels/1/rules", body=body)).code in ("outside_channel", "override")
