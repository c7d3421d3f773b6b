import pytest

from deskhand.core.errors import SetupError
from deskhand.search.config import Served
from deskhand.settings import load_settings

CHAT = {"OPENAI_API_KEY": "chat-key"}


@pytest.fixture
def config(tmp_path):
    return lambda **env: load_settings({"DESKHAND_DATA_DIR": str(tmp_path), **env}).search


def test_a_chat_model_alone_sends_no_file_to_be_embedded(config):
    assert config(**CHAT).embedder is None and config(**CHAT).reranker is None


def test_the_chat_models_key_goes_only_to_its_host(config):
    shared = config(**CHAT, DESKHAND_EMBEDDING_MODEL="e").embedder
    assert (shared.base_url, shared.api_key) == ("https://api.openai.com/v1", "chat-key")
    own = config(**CHAT, DESKHAND_EMBEDDING_MODEL="e", DESKHAND_EMBEDDING_BASE_URL="http://127.0.0.1:1/v1")
    assert own.embedder == Served("e", "http://127.0.0.1:1/v1")
    assert config(**CHAT, DESKHAND_RERANK_MODEL="local:org/r").reranker == Served("org/r")


@pytest.mark.parametrize(
    ("env", "said"),
    [
        ({"DESKHAND_EMBEDDING_MODEL": "e"}, "Set DESKHAND_EMBEDDING_BASE_URL"),
        ({"DESKHAND_RERANK_MODEL": "r", **CHAT}, "Set DESKHAND_RERANK_BASE_URL"),
        ({"DESKHAND_RERANK_BASE_URL": "http://127.0.0.1:1"}, "Set DESKHAND_RERANK_MODEL"),
        ({"DESKHAND_SEMANTIC_WEIGHT": "70"}, "from 0 to 1"),
        ({"DESKHAND_SEMANTIC_WEIGHT": "high"}, "from 0 to 1"),
    ],
)
def test_a_wrong_setting_says_what_to_change(config, env, said):
    with pytest.raises(SetupError, match=said):
        config(**env)
