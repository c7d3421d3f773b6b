"""Which plan a resume takes up, and the language of a failed step's note."""

from tests.runtime.plans.playing import newest_plan, plan, told
from tests.support.model import fails


def resumable(user, chat):
    return user.ok("GET", f"/v1/chats/{chat}/workspace")["resumable"]


def failed(user, chat, model, scene, text="Please do it"):
    model.script(plan({"scene": scene, "task": "t"}), fails(400))
    events = user.say(chat, text)
    assert events.ending == "plan_failed"
    return events


def test_a_resume_takes_up_the_plan_that_it_names(user, model):
    chat = user.chat("1001")
    user.upload(chat, "a.txt", "Text.")
    assert newest_plan(failed(user, chat, model, "errand"))["can"] == {"resume": True}
    failed(user, chat, model, "extract")
    assert resumable(user, chat) == [2, 1]
    model.script(fails(400))
    assert newest_plan(user.say(chat, "/resume 1"))["number"] == 1

    failed(user, chat, model, "errand")
    assert resumable(user, chat) == [3, 2]
    assert "A newer plan has taken over" in user.say(chat, "/resume 1").text
    assert "no plan 9" in user.say(chat, "/resume 9").text


def test_a_failure_is_korean_for_the_user_and_english_for_the_model(user, model):
    chat = user.chat("1001")
    [step] = newest_plan(failed(user, chat, model, "errand", "처리해 주세요"))["steps"]
    path = f"/v1/chats/{chat}/workspace"
    english = user.ok("GET", path)["plan"]["steps"][0]["note"]
    assert english.isascii() and not step["note"].isascii()
    assert user.ok("GET", path, params={"language": "ko"})["plan"]["steps"][0]["note"] == step["note"]
    user.say(chat, "어떻게 됐나요?")
    assert english[:30] in told(model.requests[-1]) and step["note"][:10] not in told(model.requests[-1])
