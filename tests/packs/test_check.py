import pytest

from deskhand.cli.pack import check
from deskhand.packs.loader import BUILTIN
from deskhand.packs.loading.review import review_pack
from tests.packs.making import RULES, content, make, openapi, posting, record, write
from tests.support.needs import ROOT

LISTED = record(rules={"type": "array", "items": record(id="string", title="string")})
SPEC = openapi(
    {
        RULES: {
            "get": {"responses": {"200": content(LISTED)}},
            "post": {"requestBody": content(record(title="string"))},
        },
        "/billing": {"get": {}},
        "/channels/{channel_id}/batch": {"post": {}},
    }
)
FAULTY = """\
name: demo
openapi: openapi.json
environments:
  live: ${URL}
hidde: [token]
allow:
  read:
    - nonsense
    - GET /channels/{channel_id}/rules
    - GET /channels/{channel_id}/rulez
    - GET /billing
  write:
    - POST /channels/{channel_id}/rules
    - POST /channels/{channel_id}/batch
    - PUT /channels/{channel_id}/rules
resources:
  rules:
    list: GET /channels/{channel_id}/rules
    create: POST /channels/{channel_id}/rules
    delete: DELETE /channels/{channel_id}/rules/{id}
    key: [title]
    columns:
      titel: [제목]
"""
CHECKS = """\
- {find: "rules[", severity: info, message: m}
- {find: "rulez[?a]", severity: info, message: m}
- {find: "rules[?lenght(title) > `1`]", severity: info, message: m}
- {find: "rules[?contains(title)]", severity: info, message: m}
- {id: a, find: rules, severity: info, message: m, fix: {action: update, values: {a: 1}}}
- {id: a, find: rules, severity: info, message: m}
"""
HOOKS = """\
from deskhand.packs.hooks import Hooks
hooks = Hooks()
@hooks.check(needs=["teams"])
def lonely(resources): return []
"""


def test_every_fault_is_reported_at_once_with_its_line(tmp_path, capsys):
    files = {"checks.yaml": CHECKS, "pack.py": HOOKS, "skills/a.md": "---\nname: a\n---\nText"}
    write(tmp_path, {"pack.yaml": FAULTY, "openapi.json": SPEC, **files})
    assert check(tmp_path, {}, None) == 1
    lines = capsys.readouterr().out.replace(f"{tmp_path}/", "").splitlines()
    expected = [
        ("pack.yaml:4", "note: The variable URL is not set"),
        ("pack.yaml:5", "Did you mean hide?"),
        ("pack.yaml:8", "is not a route"),
        ("pack.yaml:10", f"is not in the spec. Did you mean GET {RULES}?"),
        ("pack.yaml:11", "has no channel scope"),
        ("pack.yaml:14", "warning: POST /channels/{channel_id}/batch looks like a batch route"),
        ("pack.yaml:15", "That path has GET, POST."),
        ("pack.yaml:17", "items should be rules"),
        ("pack.yaml:20", "is not allowed"),
        ("pack.yaml:23", "Did you mean title?"),
        ("checks.yaml:1", "not a JMESPath expression"),
        ("checks.yaml:2", "no resource rulez"),
        ("checks.yaml:3", "Did you mean length?"),
        ("checks.yaml:4", "takes 2 arguments, not 1"),
        ("checks.yaml:5", "needs resources.rules.update"),
        ("checks.yaml:6", "already has the ID a"),
        ("pack.py:3", "no resource teams"),
        ("skills/a.md:1", "description is missing"),
    ]
    assert [line.split(": ")[0] for line in lines[:-1]] == [place for place, _ in expected]
    assert [line for line, (_, says) in zip(lines, expected, strict=False) if says not in line] == []
    assert lines[-1] == "14 errors, 3 warnings."


def test_no_variable_needs_to_be_set(tmp_path):
    text = """\
        name: demo
        openapi: ${SPEC}
        environments: {live: "https://${HOST}:${PORT}/api"}
        auth:
          oauth2: {grant: client_credentials, token_url: "${SSO}/t", client_id: "${A}", client_secret: "${B}"}
        rate_limit: {per_minute: "${RATE}"}
    """
    reading = review_pack(write(tmp_path, {"pack.yaml": text}), {})
    assert reading.pack
    assert [fault.severity for fault in reading.faults] == ["note"] * 7


def test_an_unset_base_url_may_hold_the_start_of_the_specs_paths(tmp_path):
    text = f"name: a\nopenapi: s.json\nenvironments: {{a: '${{URL}}'}}\nallow: {{read: ['GET {RULES}']}}"
    write(tmp_path, {"pack.yaml": text, "s.json": openapi({f"/api/v1{RULES}": {"get": {}}})})
    urls = [{}, {"URL": "http://127.0.0.1:9/api/v1"}, {"URL": "http://127.0.0.1:9"}]
    assert [check(tmp_path, env, None) for env in urls] == [0, 0, 1]


def test_a_prefix_in_both_the_base_url_and_the_routes_is_a_warning(tmp_path):
    text = f"name: a\nenvironments: {{a: '${{URL}}'}}\nallow: {{read: ['GET /api/v1{RULES}']}}"
    write(tmp_path, {"pack.yaml": text})
    assert review_pack(tmp_path, {"URL": "http://127.0.0.1:9/proxy"}).faults == []
    assert "prefix twice" in review_pack(tmp_path, {"URL": "http://127.0.0.1:9/api/v1/"}).faults[0].message


@pytest.mark.parametrize(("field", "batch"), [("requests", True), ("nodes", False)])
def test_a_batch_route_is_known_by_its_body(tmp_path, field, batch):
    calls = {"type": "array", "items": record(method="string", url="string")}
    make(tmp_path, f"allow: {{write: ['POST {RULES}']}}", posting(record(name="string", **{field: calls})))
    assert ["batch" in fault.message for fault in review_pack(tmp_path, {}).faults] == [True] * batch


def test_what_would_be_silently_ignored_is_a_warning(tmp_path):
    make(tmp_path, spec=posting({"$ref": "rule.yaml#/Rule"}), files={"checks.yml": "[]"})
    first, second = map(str, review_pack(tmp_path, {}).faults)
    assert "warning: The spec refers to other files, such as rule.yaml#/Rule" in first
    assert "warning: This is never read. Rename it to checks.yaml" in second


def test_a_folder_with_no_pack_says_how_to_start(tmp_path, capsys):
    assert check(tmp_path, {}, None) == 1
    assert "pack init" in capsys.readouterr().out


def test_the_built_in_pack_has_no_fault():
    assert [fault for fault in review_pack(BUILTIN, {}).faults if fault.severity != "note"] == []


@pytest.mark.parametrize(
    ("call", "status", "says"),
    [
        ("DELETE /channels/1/rules/2", 0, "under allow.write"),
        ("get /channels/가/rules?limit=5", 0, "whose channel is 가"),
        ("DELETE /channels/1", 1, "Blocked (not_allowed)"),
        ("GET /channels/1/rules/../billing", 1, "Blocked"),
        ("/channels/1", 1, "Give a method and a path"),
    ],
)
def test_it_says_whether_a_call_would_be_allowed(capsys, call, status, says):
    assert check(BUILTIN, {}, call) == status
    assert says in "".join(capsys.readouterr())


def test_the_pack_in_the_manual_is_sound(tmp_path):
    manual = (ROOT / "docs" / "reference" / "pack.md").read_text(encoding="utf-8")
    example = manual.split("```yaml\n")[1].split("```")[0]
    reading = review_pack(write(tmp_path, {"pack.yaml": example}), {})
    assert {fault.severity for fault in reading.faults} == {"note"}
