import unicodedata

import pytest

from deskhand.packs.openapi.operations import MAX_BYTES, find_operations
from tests.packs.making import RULES, content, load, openapi, posting, record, ref

TEAMS, CANNED = "/channels/{channel_id}/teams", "/channels/{channel_id}/cannedResponses"
PACK = f"""
allow:
  read: ['GET {RULES}/{{id}}', 'GET {RULES}', 'GET {TEAMS}', 'GET {CANNED}']
  write: ['POST {RULES}', 'DELETE {RULES}/{{id}}']
words:
  canned_responses: [상용구]
resources:
  rules:
    list: GET {RULES}
    create: POST {RULES}
    delete: DELETE {RULES}/{{id}}
    words: [규칙]
    columns: {{title: [문의 유형], instruction: [안내 멘트]}}
  teams: {{list: 'GET {TEAMS}', words: [팀]}}
"""
POSTS = f"allow: {{write: ['POST {RULES}']}}\n"


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("add a rule", f"POST {RULES}"),
        ("list rules", f"GET {RULES}"),
        ("canned response", f"GET {CANNED}"),
        ("DELETE /channels/1/rules/2", f"DELETE {RULES}/{{id}}"),
        ("delete", f"DELETE {RULES}/{{id}}"),
        ("규칙을 삭제해 줘", f"DELETE {RULES}/{{id}}"),
        ("응대규칙들을 보여줘", f"GET {RULES}"),
        ("안내 멘트를 추가", f"POST {RULES}"),
        ("rule을 만들어 줘", f"POST {RULES}"),
        ("팀은?", f"GET {TEAMS}"),
        ("상용구가 있나요", f"GET {CANNED}"),
        (unicodedata.normalize("NFD", "규칙"), f"GET {RULES}"),
    ],
)
def test_the_best_match_comes_first_even_without_a_spec(tmp_path, query, first):
    assert find_operations(load(tmp_path, PACK), query).startswith(f"{first} (")


def test_without_a_spec_the_fields_come_from_the_columns(tmp_path):
    found = find_operations(load(tmp_path, PACK), "create rule")
    assert "body fields include: title, instruction" in found
    assert "teams" not in found


@pytest.mark.parametrize("query", ["weather", "팀파니", "delete billing"])
def test_no_match_shows_what_there_is(tmp_path, query):
    found = find_operations(load(tmp_path, PACK), query)
    assert found.startswith("No allowed operation matches.")
    assert f"GET {TEAMS}" in found


def test_only_allowed_operations_and_visible_fields_are_shown(tmp_path):
    rule = record(
        "title",
        id={"type": "string", "readOnly": True},
        title={"type": "string", "maxLength": 50, "description": "Shown in lists. Any text."},
        state={"enum": ["live", "paused"]},
        secret="string",
        children={"type": "array", "items": ref("Rule")},
    )
    spec = posting(ref("Rule"), {"Rule": rule}, summary="Create a rule")
    spec["paths"][RULES]["delete"] = {"summary": "Delete every rule"}
    assert find_operations(load(tmp_path, f"{POSTS}hide: [secret]", spec), "delete rules").splitlines() == [
        f"POST {RULES} (write) Create a rule",
        '  body: {title: string max 50 (Shown in lists), state?: "live"|"paused", children?: [{…as above}]}',
    ]


def test_the_answer_is_bounded_and_says_what_it_left_out(tmp_path):
    schemas = {
        f"S{n}": record("꼭", **{f"필드{m}": ref(f"S{m % 30}") for m in range(300)}) for n in range(30)
    }
    paths = {f"{RULES}/k{n}": {"post": {"requestBody": content(ref(f"S{n % 30}"))}} for n in range(200)}
    pack = load(tmp_path, f"allow: {{write: {[f'POST {path}' for path in paths]}}}", openapi(paths, schemas))
    for query in ("rules", "k7", "nothing", "", "rules " * 100_000):
        assert len(find_operations(pack, query).encode()) <= MAX_BYTES
    assert "body: {꼭, 필드0?" in find_operations(pack, "k7")
    assert find_operations(pack, "rules").endswith("more match. Narrow the query to see them.")


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("주문을 취소해 줘", "POST /orders/{id}/cancel"),
        ("show our clients", "GET /customers"),
        ("refund an order", "POST /orders/{id}/refunds"),
        ("which refunds does an order have", "GET /orders/{id}/refunds"),
        ("쿠폰", "GET /c"),
        ('orders AND (subject:"* ^', "GET /orders"),
    ],
)
def test_plain_words_find_a_spec_that_uses_other_words(tmp_path, query, first):
    reads = ["GET /orders/{id}/refunds", "GET /orders", "GET /customers", "GET /c"]
    writes = ["POST /orders", "POST /orders/{id}/cancel", "POST /orders/{id}/refunds"]
    spec = openapi({"/c": {"get": {"summary": "쿠폰을 조회합니다"}}})
    pack = load(tmp_path, f"channel: {{id: shop}}\nallow: {{read: {reads}, write: {writes}}}", spec)
    assert find_operations(pack, query).startswith(f"{first} (")
