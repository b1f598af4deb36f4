import pytest

from tests.procedures.desk import Desk
from tests.shop import Chat


@pytest.fixture
def desk():
    return Desk()


@pytest.fixture
async def chat_with(build):
    """Opens a chat with some tools. Every session that a test leaves must replay."""
    chats = []

    def chat_with(tools, *, replays=True, **options):
        chat = Chat(build(tools, embeddings=None, **options), "s", "u1")
        chats[:] = [chat] if replays else []
        return chat

    yield chat_with
    for chat in chats:
        assert (await chat.agent.replay("s")).diff == ""
        assert await chat.agent.audit("s") == []
