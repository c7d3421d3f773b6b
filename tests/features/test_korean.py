"""What the features say in a Korean chat."""

import re

import pytest

from deskhand.core.phrases import Phrase
from deskhand.features.diagnose import Diagnosis, render
from deskhand.features.diagnose.report import Unread


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("/help", "명령어 목록을 봅니다"),
        ("/nothing", "/nothing 명령어는 없습니다."),
        ("/channels zzz", "목록에 채널이 없습니다."),
        ("/export rules", "건을 내보냈습니다."),
        ("/import teams", "teams에는 가져올 수 없습니다. 팩이"),
        ("/import rules", "시트에서 필요한 열을 찾지 못했습니다."),
        ("/fix nothing", "진단 결과에 없습니다: nothing."),
        ("/compare 1002", "건 같음"),
        ("/diagnose all", "| 채널 | 이름 | 심각 | 경고 | 참고 | 주요 문제 |"),
    ],
)
def test_a_command_answers_in_korean(server, text, expected):
    user = server.client("mina", ["1001", "1002"])
    chat = user.post("/v1/chats", json={"channel": "1001", "language": "ko"}).json()["id"]
    user.upload(chat, "other.csv", "가,나\n1,2\n")
    assert expected in user.say(chat, text).text


def test_why_a_resource_was_not_read_is_korean_for_the_user_and_english_for_the_model():
    unread = [Unread(resource="rules", reason=Phrase("It timed out.", "시간이 초과되었습니다."))]
    found = Diagnosis(
        channel="1", name="Shop", environment="test", resources=[], unread=unread, skipped=[], findings=[]
    )
    assert found.localized("ko").content()["unread"][0]["reason"] == "시간이 초과되었습니다."
    assert "- rules: 시간이 초과되었습니다." in render(found, "ko")
    assert not re.search("[가-힣]", render(found, "en"))
