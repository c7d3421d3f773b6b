import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deskhand.guardrails.redaction import hide_fields, redact

# Made up, and put together here so that no secret scanner takes them for real ones.
RANDOM = "a8Kq2Zx9Lm4Pw7Rt1Vb6Yc3Nd5Hf0Gj8Us2E"
JWT = f"eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.{RANDOM}"
BEGIN, END = (f"-----{word} RSA PRIVATE KEY-----" for word in ("BEGIN", "END"))


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        *(
            ("키는 {}입니다.", prefix + RANDOM)
            for prefix in ("dh_", "sk-proj-", "ghp_", "xoxb-", "AIza", "sk_live_")
        ),
        ("use {}.", JWT),
        ("id {} here", "AKIA" + RANDOM[:16].upper()),
        ("curl -H 'Authorization: Bearer {}' x", "plainletters"),
        ("Authorization: Basic {}", "bWluYTpodW50ZXIy"),
        ("Bearer {}로 호출해 줘", RANDOM),
        ("my token {} expired", RANDOM),
        ("password={}&user=mina", "letmein"),
        ("password: {}", "letmein"),
        ("password: {}, thanks", "a&b,c;9"),
        ("my password is {}.", "hunter2"),
        ('{{"client_secret": "{}", "id": 7}}', "correcthorse"),
        ("x-access-secret: {} please", RANDOM),
        ("API_KEY={}", RANDOM),
        ("비밀번호는 {}입니다", "qwer1234!"),
        ("토큰: {}", RANDOM),
        ("postgresql://app:{}@db/app", "s3cr3t"),
        ("before\n{}\nafter", f"{BEGIN}\nProc-Type: 4,ENCRYPTED\n{RANDOM}\nAB==\n{END}"),
        ("{}\n이거 맞아?", f"{BEGIN}\n{RANDOM}\n{RANDOM}"),
    ],
)
def test_a_credential_goes_and_the_text_around_it_stays(template, secret):
    assert redact(template.format(secret)) == template.format("[redacted]")


@pytest.mark.parametrize(
    "text",
    [
        "채널 1002를 진단해 줘. 비밀번호는 8자 이상이어야 합니다. 비밀번호: 재설정 링크를 보내세요",
        "토큰은 만료되면 자동으로 갱신됩니다. 비밀번호는 8-16자입니다.",
        "Forgot password: click the link in the email.",
        "The password is incorrect. Your token is expired. The secret is patience.",
        "The bearer of this note needs token authentication/authorization.",
        "max_tokens=4096, page_token=abcd1234efgh, token: ${HELPDESK_TOKEN}",
        "Reset password: https://shop.example/reset",
        "order 550e8400-e29b-41d4-a716-446655440000, commit 963ea80c1f0b4f6e8a7d5c3b2a19087f6e5d4c3b",
        "task-management-for-large-support-teams sk-telecom-customer-center-guide dh_rules",
        "https://shop.example:8443/a?user=mina@example.com",
        'password: "비밀번호를 입력해 주세요"',
    ],
)
def test_ordinary_text_is_untouched(text):
    assert redact(text) == text


def test_a_known_secret_goes_whatever_its_shape_unless_it_is_a_short_word():
    assert (
        redact("try open sesame now, or go", ["open ses", "open sesame", "go", ""])
        == "try [redacted] now, or go"
    )


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.text(max_size=30), st.sampled_from([JWT, f"dh_{RANDOM}", f"Bearer {RANDOM}"]), st.text(max_size=30))
def test_a_credential_goes_in_any_surroundings(before, secret, after):
    assert RANDOM not in redact(f"{before} {secret} {after}")


def test_hidden_fields_go_at_any_depth_and_the_original_stays():
    value = {"name": "a", "Email": "x", "agents": [{"id": 1, "email": "y"}]}
    assert hide_fields(value, ["email"]) == {"name": "a", "agents": [{"id": 1}]}
    assert value["agents"][0]["email"] == "y"
