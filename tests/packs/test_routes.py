import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deskhand.core.errors import Blocked
from deskhand.packs.routes import Route


@pytest.mark.parametrize(
    ("template", "path", "values"),
    [
        ("/a/{b}", "/a/%EA%B0%80%201%3Fb", {"b": "가 1?b"}),
        ("/a/{Sid}.json", "/a/x.y.json", {"Sid": "x.y"}),
        ("/a/{base}...{head}", "/a/main...next", {"base": "main", "head": "next"}),
        ("/규칙/{id}", "/%EA%B7%9C%EC%B9%99/1", {"id": "1"}),
        ("/a/", "/a/", {}),
        ("/a/{Sid}.json", "/a/.json", None),
        ("/a/{Sid}.json", "/a/1xjson", None),
        ("/a/x{b}x", "/a/x", None),
        ("/a/{b}", "/a/1/2", None),
        ("/a/{b}", "/a/", None),
        ("/a/{b}", "/A/1", None),
        ("/a/{b}", "/a/1?x=1", None),
        ("/a/{b}", "/a/%2e%2e", None),
        ("/a/{b}", "/a/%ff", None),
        ("/{a}-{b}-{c}-{d}.x", "/" + "-" * 100_000, None),
    ],
    ids=lambda value: str(value)[:30],
)
def test_matching(template, path, values):
    assert Route.parse(f"GET {template}").match(path) == values


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.text(min_size=1).filter(lambda text: text not in (".", "..")))
def test_no_value_changes_the_route_that_it_fills(value):
    route = Route.parse("DELETE /a/{b}.json/c")
    assert route.match(route.fill({"b": value})) == {"b": value}


@pytest.mark.parametrize("values", [{"b": ""}, {"b": "."}, {"b": ".."}, {"b": "\ud800"}, {}], ids=ascii)
def test_a_value_that_cannot_be_a_segment_is_blocked(values):
    with pytest.raises(Blocked, match=r"\{b\}"):
        Route.parse("GET /a/{b}").fill(values)


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("/a", "a method and a path"),
        ("FETCH /a", "method must be"),
        ("GET https://a.example/b", "relative"),
        ("GET /a?b=1", "query"),
        ("GET /a/*", "wildcards"),
        ("GET /a/../b", "dot segment"),
        ("GET /a/{b", "both braces"),
        ("GET /{a}{b}", "between"),
        ("GET /{id}/b/{id}", "of its own"),
    ],
)
def test_a_bad_route_says_how_to_write_it(text, why):
    with pytest.raises(ValueError, match=why):
        Route.parse(text)
