"""The model looks at an image when it asks to, on both APIs, and the image stays out of the log."""

import io
import json

import pytest
import sqlalchemy as sa
from openai.types.chat.completion_create_params import CompletionCreateParamsStreaming
from openai.types.responses.response_create_params import ResponseCreateParamsStreaming
from PIL import Image

from deskhand.storage import tables
from deskhand.storage.database import Database
from tests.runtime.chat.test_wire import conforms
from tests.support.model import Turn, calls, last_output, says
from tests.support.providers import images_in, serve, text_only
from tests.support.server import serving

RED, BLUE = (255, 0, 0), (0, 0, 255)


@pytest.fixture(scope="module")
def server_settings():
    return {"DESKHAND_CONTEXT_BYTES": "20000"}


@pytest.fixture
def start(box, model_server, tmp_path):
    return lambda **settings: serving(tmp_path, box.env, model_server.env, settings)


def attach(user, chat, name, *colours, size=(3200, 2000)):
    first, *rest = (Image.new("RGB", size, colour) for colour in colours)
    data = io.BytesIO()
    first.save(data, name.rpartition(".")[2], save_all=True, append_images=rest)
    return user.upload(chat, name, data.getvalue())["id"]


def colours(request):
    """Rounded, since a scan's page is a JPEG."""
    pixels = (image.convert("RGB").getpixel((50, 50)) for image in images_in(request))
    return [tuple(255 * (level > 127) for level in pixel) for pixel in pixels]


def test_an_image_is_sent_only_on_demand_and_downscaled_and_the_log_has_only_its_id(server, user, model):
    chat = user.chat()
    shot = attach(user, chat, "shot.png", RED)
    model.script(calls("view_image", file_id=shot), says("It is red."))
    assert [user.say(chat, text).ending for text in ("What is this?", "Sure?")] == ["success"] * 2
    before, looking, later = model.requests
    assert not images_in(before) and [image.size for image in images_in(looking)] == [(1568, 980)]
    assert colours(looking) == [RED] and later["messages"][: len(looking["messages"])] == looking["messages"]
    conforms(looking, CompletionCreateParamsStreaming)
    db = Database(server.database_url)
    with db.engine.connect() as connection:
        rows = connection.execute(sa.select(tables.events).where(tables.events.c.chat_id == chat)).all()
    db.close()
    assert "view_image" in str(rows) and "base64" not in str(rows) and len(str(rows)) < 4000


def test_pages_of_a_scan_come_after_all_the_outputs_of_their_reply(user, model):
    chat = user.chat()
    scan = attach(user, chat, "scan.pdf", RED, BLUE, size=(600, 800))
    model.script(Turn(calls=[("view_image", {"file_id": scan, "page": page}) for page in (2, 1, 3)]))
    assert user.say(chat, "Read it").ending == "success"
    request = model.requests[-1]
    assert [message["role"] for message in request["messages"][-4:]] == ["tool"] * 3 + ["user"]
    assert colours(request) == [BLUE, RED] and "page 2 of 2" in request["messages"][-4]["content"]
    assert last_output(request).startswith("Error (page_not_found)")


def test_only_a_picture_of_this_chat_can_be_looked_at(user, model):
    chat, elsewhere = user.chat(), attach(user, user.chat(), "shot.png", RED, size=(60, 60))
    for file_id, code in (
        (elsewhere, "file_not_found"),
        (user.upload(chat, "a.txt", b"hi")["id"], "not_a_picture"),
    ):
        model.script(calls("view_image", file_id=file_id))
        user.say(chat, "Look")
        assert last_output(model.requests[-1]).startswith(f"Error ({code})") and not images_in(
            model.requests[-1]
        )


def test_old_images_leave_the_history(user, model):
    chat = user.chat()
    shot = attach(user, chat, "shot.png", RED, size=(60, 60))
    for _ in range(4):
        model.script(calls("view_image", file_id=shot), says("Red."))
        assert user.say(chat, "Look").text == "Red."
    assert [len(images_in(request)) for request in model.requests[1::2]] == [1, 2, 3, 1]
    assert json.dumps(model.requests[-1]).count("The image was removed") == 3


def test_the_user_is_told_once_when_the_model_takes_no_images(user, model):
    chat = user.chat()
    shot = attach(user, chat, "shot.png", RED, size=(60, 60))
    serve(model, text_only, calls("view_image", file_id=shot), says("붙여 주세요."))
    events = user.say(chat, "이 오류가 무슨 뜻인가요?")
    assert events.ending == "success" and "이미지를 받지 않아" in events.text
    assert user.say(chat, "알겠습니다").text == "OK"
    assert [len(images_in(request)) for request in model.requests] == [0, 1, 0, 0]


def test_a_model_that_is_set_to_take_no_images_is_sent_none(start, model):
    with start(DESKHAND_MODEL_IMAGES="off") as server:
        user = server.client()
        chat = user.chat()
        model.script(calls("view_image", file_id=attach(user, chat, "shot.png", RED, size=(60, 60))))
        assert "does not accept this image" in user.say(chat, "Look").text
    assert [images_in(request) for request in model.requests] == [[], []]


def test_on_responses_the_image_is_in_the_output_of_its_call(start, model):
    with start(DESKHAND_MODEL_API="responses") as server:
        user = server.client()
        chat = user.chat()
        model.script(calls("view_image", file_id=attach(user, chat, "shot.png", BLUE, size=(60, 60))))
        assert user.say(chat, "Look").ending == "success"
    request = model.requests[-1]
    conforms(request, ResponseCreateParamsStreaming)
    assert [part["type"] for part in request["input"][-1]["output"]] == ["input_text", "input_image"]
    assert colours(request) == [BLUE]
