import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from deskhand.core.errors import BadInput, Blocked, SetupError
from deskhand.packs.loader import BUILTIN, load_pack, read_pack
from deskhand.packs.loading.yaml_reader import parse_yaml
from tests.packs.making import HEAD, RULES, content, load, make, openapi, record, ref, write

HELPDESK = """\
name: helpdesk
openapi: openapi.json
environments:
  production: ${HELPDESK_URL}
auth:
  headers: {api_access_token: "${HELPDESK_TOKEN}"}
channel:
  id: "{channel_id}"
  list: GET /channels
allow:
  shared: ["GET /locales"]
  read: ["GET /channels/{channel_id}/rules", "POST /channels/{channel_id}/search"]
  write: ["POST /channels/{channel_id}/rules", "DELETE /channels/{channel_id}/rules/{id}"]
resources:
  rules:
    list: GET /channels/{channel_id}/rules
    items: rules
    create: POST /channels/{channel_id}/rules
    delete: DELETE /channels/{channel_id}/rules/{id}
    key: [title]
    columns:
      title: [문의 유형, Inquiry type]
      instruction: [안내 멘트, Reply]
"""
ENV = {"HELPDESK_URL": "http://127.0.0.1:9", "HELPDESK_TOKEN": "s3cret-value"}
READS = f"allow:\n  read: ['GET {RULES}']\n"


def helpdesk(folder, spec=None, text=HELPDESK, env=ENV):
    return load_pack(write(folder, {"pack.yaml": text, "openapi.json": spec or openapi({})}), env)


def test_a_pack_answers_the_engines_questions(tmp_path):
    pack = helpdesk(tmp_path)
    assert pack.default_environment == "production"
    assert pack.config.auth.headers == {"api_access_token": "s3cret-value"}
    assert [entry.kind for entry in pack.allowed] == ["shared", "read", "read", "write", "write"]
    assert pack.path_for(pack.resource("rules").delete, "7", 0) == ("DELETE", "/channels/7/rules/0")
    assert pack.fields("rules") == {"title": {}, "instruction": {}}
    assert "s3cret" not in repr(pack)
    with pytest.raises(Blocked):
        pack.path_for(pack.resource("rules").delete, "7")
    with pytest.raises(BadInput, match="resources are: rules"):
        pack.resource("rule")


def test_fields_are_resolved_and_leave_out_what_cannot_be_written(tmp_path):
    schemas = {
        "Base": record("id", "title", id={"type": "string", "readOnly": True}, title=ref("Text")),
        "Text": {"type": "string", "maxLength": 50},
        "Rule": {"allOf": [ref("Base"), record(title={"maxLength": 20}, parent=ref("Rule"))]},
    }
    pack = helpdesk(tmp_path, openapi({RULES: {"post": {"requestBody": content(ref("Rule"))}}}, schemas))
    fields = pack.fields("rules")
    assert list(fields) == ["title", "parent"]
    assert fields["title"] == {"type": "string", "maxLength": 20}
    assert fields["parent"]["properties"]["title"] == fields["title"]
    assert pack.required("rules") == ["title"]


def test_a_channel_can_fill_two_parameters(tmp_path):
    pack = load(tmp_path, 'channel: {id: "{owner}/{repo}"}')
    assert pack.channel_values("kim/docs") == {"owner": "kim", "repo": "docs"}
    assert pack.channel_of({"owner": "kim", "repo": "docs", "id": "1"}) == "kim/docs"
    assert pack.channel_of({"owner": "kim"}) is None
    for wrong in ("kim", "kim/docs/x", "kim/", "kim/.."):
        with pytest.raises(BadInput, match=r"\{owner\}/\{repo\}"):
            pack.channel_values(wrong)


def test_two_paths_never_pass_for_one_channel(tmp_path):
    pack = load(tmp_path, 'channel: {id: "{org}-{team}"}')
    assert pack.channel_of({"org": "a", "team": "b-c"}) == "a-b-c"
    assert pack.channel_of({"org": "a-b", "team": "c"}) is None


def test_an_api_with_no_tenant_in_its_paths_is_one_channel(tmp_path):
    pack = load(tmp_path, "channel: {id: workspace}\nallow: {write: [POST /tags]}")
    assert pack.channel_of({"id": "1"}) == "workspace"
    assert pack.path_for("POST /tags", "workspace") == ("POST", "/tags")
    with pytest.raises(BadInput, match="always workspace"):
        pack.path_for("POST /tags", "other")


@pytest.mark.parametrize(
    ("text", "line", "says"),
    [
        ("alow: {}", 3, "Unknown key alow. Did you mean allow?"),
        (f"resources:\n  r:\n    lsit: GET {RULES}", 5, "Did you mean list?"),
        ("writes:\n  zzz: 1", 4, "The keys here are concurrency, idempotency_header"),
        ("instructions: x\nname: again", 4, "already on line 1"),
        ("auth:\n  headers:\n    key: ${NOPE}", 5, "NOPE is not set"),
        ("instructions: ${A:-b}", 3, "no default"),
        ("channel:\n  id: {account_id}", 4, "Quote a text that starts with a brace"),
        (f"allow:\n  read: [GET {RULES}]\n  write: []", 4, "quote a text that holds braces"),
        ("instructions: 'open\nhide: []\n", 3, "not valid YAML"),
        ("allow:\n\tread: []", 4, "not valid YAML"),
        ("instructions: a\x00", 3, "control characters"),
        ("---\nname: b", 3, "one YAML document"),
        ("hide: &a [*a]", 3, "no finished anchor"),
        ("hide: " + "[" * 200 + "]" * 200, 3, "nested more than"),
        ("allow:\n  read:\n    - GET /channels/{channel_id}\n    - /rules", 6, "is not a route"),
        ("allow:\n  write:\n    - POST /rules", 5, "no channel scope"),
        (f"allow:\n  read:\n    - DELETE {RULES}", 5, "no approval"),
        (f"allow:\n  read: ['POST {RULES}']\n  write: ['POST {RULES}']", 5, "under both"),
        (f"resources:\n  r:\n    list: GET {RULES}", 5, "Add it to allow.read"),
        (f"{READS}resources:\n  r:\n    list: GET {RULES}\n    create: GET {RULES}", 8, "allow.write"),
        (f"{READS}resources:\n  r:\n    list: GET {RULES}\n    items: a[", 8, "not a JMESPath"),
        (f"{READS}resources:\n  r:\n    list: GET {RULES}\n    get: GET {RULES}", 8, "record's ID"),
        (
            f"{READS}resources:\n  r:\n    list: GET {RULES}\n    columns: {{a: [X], b: [x]}}",
            6,
            "both a and b",
        ),
        ("channel:\n  list: GET /orgs/{org}/channels", 4, "nothing would fill"),
        ("second_approver: [tset]", 3, "Did you mean test?"),
        ("auth:\n  environments:\n    live: {}", 5, "no environment live"),
        ("openapi: gone.json", 3, "no file"),
        ("openapi: https://api.example/spec.json", 3, "not a URL"),
    ],
    ids=lambda value: ascii(value)[:40],
)
def test_a_fault_is_one_line_with_its_place(tmp_path, text, line, says):
    with pytest.raises(SetupError) as raised:
        load(tmp_path, text)
    message = str(raised.value)
    assert message.startswith(f"{tmp_path / 'pack.yaml'}:{line}: ")
    assert says in message
    assert "\n" not in message


@pytest.mark.parametrize("text", ["", "just words", "- a\n", "name: a\n", "name: a\nenvironments: {}\n"])
def test_a_file_that_is_no_pack_is_refused(tmp_path, text):
    with pytest.raises(SetupError, match=r"pack\.yaml:[12]: "):
        load_pack(write(tmp_path, {"pack.yaml": text}), {})


@pytest.mark.parametrize(
    "env",
    [
        {"HELPDESK_URL": "https://kim:s3cret@api.example"},
        {"HELPDESK_URL": "https://kim:s3cret/x@api.example"},
        {"HELPDESK_URL": "s3cret"},
        {"HELPDESK_TOKEN": "s3cret\nmore"},
    ],
)
def test_no_error_shows_a_variables_value(tmp_path, env):
    with pytest.raises(SetupError) as raised:
        helpdesk(tmp_path, env=ENV | env)
    assert "s3cret" not in str(raised.value)


def test_a_variable_in_the_wrong_place_is_shown_by_its_name(tmp_path):
    with pytest.raises(SetupError, match=r"'\$\{HELPDESK_TOKEN\}' is not a route"):
        helpdesk(tmp_path, text=HELPDESK.replace("list: GET /channels\n", "list: ${HELPDESK_TOKEN}\n"))


def test_a_variable_is_only_ever_a_value(tmp_path):
    make(tmp_path, "instructions: ${A} $${B}\nwrites: {concurrency: '${N}'}")
    config = load_pack(tmp_path, {"A": "x: [${N}]", "N": "2"}).config
    assert (config.instructions, config.writes.concurrency) == ("x: [${N}] ${B}", 2)


def test_the_spec_may_lie_outside_the_pack(tmp_path):
    write(tmp_path, {"spec.json": openapi({RULES: {"get": {}}})})
    pack = load_pack(make(tmp_path / "pack", "openapi: ${SPEC}"), {"SPEC": str(tmp_path / "spec.json")})
    assert len(pack.spec.operations) == 1


def test_headers_that_look_like_other_things_stay_text(tmp_path):
    columns = "[No, on, 2024, 2024-01-01, 007, 1:30]"
    pack = load(tmp_path, f"{READS}resources:\n  r:\n    list: GET {RULES}\n    columns: {{n: {columns}}}")
    assert pack.resource("r").columns == {"n": ["No", "on", "2024", "2024-01-01", "007", "1:30"]}


def test_a_pack_saved_on_windows_reads_the_same(tmp_path):
    skill = "---\nname: a\ndescription: 설명\n---\n첫째\n둘째\n"
    clean = load(tmp_path, "instructions: 안녕", files={"skills/a.md": skill})
    for path in (tmp_path / "pack.yaml", tmp_path / "skills/a.md"):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    again = load_pack(tmp_path, {})
    assert (again.config, again.skills) == (clean.config, clean.skills)
    assert again.skills["a"].text == "첫째\n둘째"
    (tmp_path / "pack.yaml").write_bytes(f"{HEAD}instructions: 안녕".encode("cp949"))
    with pytest.raises(SetupError, match=r":3: .*Save it as UTF-8"):
        load_pack(tmp_path, {})


def test_anchors_and_merges_work(tmp_path):
    assert parse_yaml("a: &x {b: 1, c: 2}\nd: {<<: *x, c: 3.5}", tmp_path, {})["d"] == {"b": 1, "c": 3.5}


JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-9, 9) | st.sampled_from(["", "a", "GET /a", "${X}", "{a}"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(["id", "list", "read", "write", "headers", "style", "x"]), inner, max_size=3
        )
    ),
    max_leaves=8,
)
KEYS = ["name", "environments", "auth", "channel", "allow", "resources", "paging", "second_approver", "hide"]


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.dictionaries(st.sampled_from(KEYS), JSON, max_size=3))
def test_any_yaml_gives_a_pack_or_a_fault(tmp_path_factory, changes):
    folder = tmp_path_factory.getbasetemp() / "any"
    write(folder, {"pack.yaml": yaml.safe_dump(yaml.safe_load(HEAD) | changes)})
    reading = read_pack(folder, {}, need_variables=True)
    assert reading.pack or reading.faults


def test_pack_py_imports_its_neighbours_and_two_packs_do_not_mix(tmp_path):
    code = """\
        from deskhand.packs.hooks import Hooks
        from .helper import NEEDS
        hooks = Hooks()
        @hooks.check(needs=NEEDS)
        def my_check(resources): return []
    """
    for name in ("one", "two"):
        pack = load(tmp_path / name, files={"pack.py": code, "helper.py": f"NEEDS = [{name!r}]"})
        assert [check.needs for check in pack.hooks.checks] == [(name,)]


@pytest.mark.parametrize(
    ("files", "says"),
    [
        ({"pack.py": "x = 1\n1 / 0"}, "pack.py:2: ZeroDivisionError"),
        ({"pack.py": "from . import helper", "helper.py": "\n\ndef ("}, "helper.py:3: SyntaxError"),
        ({"pack.py": "hooks = []"}, "must be an instance"),
        ({"skills/a.md": "No front matter"}, "a.md:1: The file must start with name and description"),
        ({"skills/a.md": "---\nname: a\ndescripton: b\n---\nText"}, "a.md:3: Unknown key descripton"),
        ({"checks.yaml": "find: a"}, "checks.yaml:1: The file must be a list"),
        (
            {"checks.yaml": "- severity: info\n  message: m\n  find: a["},
            "checks.yaml:3: find: not a JMESPath",
        ),
        ({"checks.yaml": "- severity: info\n  find: a\n  message:\n    fr: m"}, "checks.yaml:4: message.fr"),
    ],
)
def test_faults_in_the_other_files_have_their_place(tmp_path, files, says):
    with pytest.raises(SetupError, match=says):
        load(tmp_path, files=files)


def test_the_built_in_pack_loads():
    pack = load_pack(BUILTIN, {"DESKHAND_SANDBOX_URL": "http://127.0.0.1:9", "DESKHAND_SANDBOX_SECRET": "s"})
    assert pack.fields("rules")["instruction"]["maxLength"] == 2000
