import pytest

from deskhand.guardrails.personal import mask, mask_values

MASKED = {
    "phone": [
        *("010-1234-5678", "01012345678", "010 1234 5678", "010.1234.5678", "010 - 1234 - 5678"),
        *("02-123-4567", "(02) 1234-5678", "031)123-4567", "070-1234-5678", "0505-123-4567"),
        *("+82 10-1234-5678", "+821012345678", "+82 (0)10 1234 5678", "82-10-1234-5678", "821012345678"),
        *(
            "０１０－１２３４－５６７８",
            "010\u20131234\u200b5678",
            "공일공 일이삼사 오육칠팔",
            "공일공-1234-5678",
        ),
        *("(415) 555-0132", "415.555.0132", "1-800-555-0199", "4155550132", "+1 212 555 0100"),
        *("+44 20 7946 0958", "020 7946 0958", "07700 900123", "06 12 34 56 78", "0044 20 7946 0958"),
    ],
    "email": [
        "kim.mina+shop@mail.example.co.kr",
        "kim＠example.com",
        "kim (at) example (dot) com",
        "kim골뱅이example.com",
    ],
    "card": [
        "4242 4242 4242 4242",
        "4242-4242-4242-4242",
        "4242424242424242",
        "3782 822463 10005",
        "4242-****-****-4242",
    ],
    "resident number": [
        "900101-1234567",
        "9001011234567",
        "020304 - 4234567",
        "900101-1******",
        "078-05-1120",
    ],
}


@pytest.mark.parametrize(("kind", "detail"), [(kind, each) for kind in MASKED for each in MASKED[kind]])
def test_a_detail_is_masked_alone_and_among_words(kind, detail):
    for text in ("{}", "It is {}, thanks.", "번호는{}입니다"):
        assert mask(text.format(detail)) == text.format(f"[masked {kind}]")


@pytest.mark.parametrize(
    "text",
    [
        "Order A-20931 came on 2026-01-05 10:30, and cost 1,250,000원.",
        "From 09:00 to 18:00, on 01.05.2026 10:30. Call 1588-1234.",
        "2026-01-05T01:02:03.123456+09:00",
        "01234567-0123-4567-8901-012345678901",
        "2~3영업일 안에 @support 팀이 답합니다.",
    ],
)
def test_other_numbers_stay(text):
    assert mask(text) == text


def test_ids_and_cursors_stay_and_a_phone_field_is_masked_in_any_spelling():
    long = "215472586723018"
    reply = {
        "next": "0123456789",
        "items": [{"id": long, "note": [long], "phone": 5550132, "by": {"id": "a@b.example"}}],
    }
    assert mask_values(reply, ["id"], ["0123456789"]) == {
        "next": "0123456789",
        "items": [
            {"id": long, "note": ["[masked card]"], "phone": "[masked phone]", "by": {"id": "[masked email]"}}
        ],
    }
