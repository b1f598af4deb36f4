import asyncio
import threading

import pytest
from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever

from surefoot import Agent, DefinitionError, articles, tool
from surefoot.local.intents.encoder import Encoder
from surefoot.testing import ScriptedModel, call
from tests.shop import Chat

FILES = {
    "bikes/hire.md": """---
url: https://example.com/hire
keywords: [tandem, e-bike]
---
# Bicycle hire

Bicycles are lent at the **front desk**
for $12 a day.

## Helmets

1. Pick a helmet from the rack.
2. Bring it back within 3 days.
""",
    "sauna.html": """<html><head><title>Spa | Hotel</title><style>p {}</style></head><body>
<nav>Home &gt; Helmets</nav><h1>The sauna</h1><script>track()</script>
<p>The sauna is heated from noon. Towels &amp; robes are provided.</p></body></html>""",
    "parking.txt": "Parking\n\nThe garage takes vans up to\ntwo metres high.\n",
    "早餐.md": "# 早餐时间\n\n早餐每天七点开始，\n在一楼餐厅供应。\n",
    ".drafts/secret.md": "# Garage\n\nThe garage code is 4417.",
    "logo.png": "not text",
}
SAUNA = "The sauna\nThe sauna is heated from noon. Towels & robes are provided.\nsauna.html"


@pytest.fixture
def folder(tmp_path):
    for name, text in FILES.items():
        (path := tmp_path / "help" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    return tmp_path / "help"


@pytest.mark.parametrize("embeddings", ["default", None])
@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("when is the sauna heated?", SAUNA),
        (
            "where do I get a helmet",
            "Bicycle hire: Helmets\n1. Pick a helmet from the rack.\n"
            "2. Bring it back within 3 days.\nhttps://example.com/hire",
        ),
        ("any tandems?", "Bicycle hire"),
        ("will my van fit in the garage", "Parking\nThe garage takes vans up to two metres high."),
        ("早餐几点开始？", "早餐时间\n早餐每天七点开始，在一楼餐厅供应。"),
        ("who won the league last year?", "Sorry, I found nothing about that in our help"),
        ('violin" OR title:* NEAR(', "Sorry, I found nothing about that in our help"),
        ("可以带宠物入住吗？", "抱歉，帮助中心里没有找到相关内容。"),
    ],
)
async def test_with_no_model_the_best_passage_is_quoted_or_none_fits(
    build, folder, embeddings, question, answer
):
    chat = Chat(build([articles(folder, embeddings=embeddings)], embeddings=embeddings))
    assert (await chat.say(question)).text.startswith(answer)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
async def test_a_file_saved_on_windows_reads_the_same(build, folder, encoding):
    (folder / "sauna.html").write_text(FILES["sauna.html"], encoding=encoding, newline="\r\n")
    assert (await Chat(build([articles(folder)])).say("is there a sauna?")).text == SAUNA


async def test_a_link_is_made_from_the_files_name(build, folder):
    chat = Chat(build([articles(str(folder), link="https://example.com/help/{slug}")]))
    assert (await chat.say("is there a sauna?")).text.endswith("\nhttps://example.com/help/sauna")


async def test_a_question_amid_a_request_is_answered_and_the_request_goes_on(build, folder, shop):
    chat = Chat(build([*shop.tools(), articles(folder)]))
    asked = await chat.say("I want a refund of 40 on PO1001")
    turn = await chat.say("do you provide towels and robes?")
    assert turn.text.startswith(SAUNA)
    assert turn.pending.args == asked.pending.args


async def test_without_fallback_only_its_examples_lead_to_it(build, folder, shop):
    chat = Chat(build([*shop.tools(), articles(folder, fallback=False)]))
    assert (await chat.say("who won the league?")).text.startswith("Sorry, I can't help with that")


@pytest.mark.parametrize(
    ("answer", "is_shown"),
    [
        ("Take a helmet from the rack, and bring it back within three days.", True),
        ("Take a helmet from the rack, and bring it back within 14 days.", False),
        ("Take a helmet from the rack, or buy one at Halfords.", False),
        ("Children under twelve ride free with an adult guardian.", False),
    ],
)
async def test_a_models_answer_is_shown_only_if_the_reviewer_passes_it(
    build, folder, answer, is_shown
):
    script = [call("search_articles", question="helmet"), answer, answer]
    model = ScriptedModel(
        script, lambda _, text: None if "three" in text else "No passage says so."
    )
    chat = Chat(build([articles(folder, examples=[])], model=model))
    assert (answer in (await chat.say("What about something for my head?")).text) == is_shown


async def test_any_retriever_may_stand_in_for_the_folder(build):
    class Shelf(BaseRetriever):
        def _get_relevant_documents(self, query, *, run_manager):
            about = {"title": "Pets", "source": "https://example.com/pets"}
            return [Document("Dogs {stay} free.", metadata=about)] if "dog" in query else []

    chat = Chat(build([articles(Shelf())]))
    turn = await chat.say("can I bring my dog?")
    assert turn.text == "Pets\nDogs {stay} free.\nhttps://example.com/pets"
    assert "found nothing" in (await chat.say("is there a gym?")).text


def test_a_mistake_is_named_when_the_tool_is_made(folder, tmp_path):
    with pytest.raises(DefinitionError, match="is no folder"):
        articles(tmp_path / "absent")
    with pytest.raises(DefinitionError, match="a folder or a LangChain retriever"):
        articles(["a.md"])
    with pytest.raises(DefinitionError, match="may use only"):
        articles(folder, link="/{name}")
    (tmp_path / "empty").mkdir()
    with pytest.raises(DefinitionError, match="no article with text"):
        articles(tmp_path / "empty")


async def test_a_file_that_cannot_be_used_is_logged_and_the_others_serve(build, folder, caplog):
    (folder / "old.txt").write_bytes("退款说明\n\n三天到账".encode("gbk"))
    assert (await Chat(build([articles(folder)])).say("is there a sauna?")).text == SAUNA
    assert "'old.txt': line 1: this is not UTF-8 text" in caplog.text


async def test_a_write_cannot_be_a_fallback(build):
    @tool(fallback=True)
    def pay() -> None: ...

    with pytest.raises(DefinitionError, match="must be read_only"):
        build([pay])


async def test_articles_that_differ_only_by_a_code_are_told_apart(build, folder):
    codes = [f"E{number}" for number in range(104, 900, 37)]
    for code in codes:
        (folder / f"{code}.md").write_text(
            f"# Error {code}\n\nThe display shows {code}. Restart it."
        )
    agent = build([articles(folder)], embeddings="default")
    for code in codes[::4]:
        turn = await agent.send(code, f"my machine shows {code}, what now?", user_id=code)
        assert turn.text.endswith(f"{code}.md")


@pytest.mark.parametrize("embeddings", ["default", None])
@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("how much does that cost?", "Wrapping costs $2."),
        ("and the cost?", "Wrapping costs $2."),
        ("what does delivery cost?", "Delivery costs $5."),
        ("is it a heated sauna?", "from noon"),
        ("is it raining?", "found nothing"),
    ],
)
async def test_a_follow_up_stays_with_its_article_on_any_worker(
    folder, tmp_path, embeddings, question, answer
):
    (folder / "wrap.md").write_text(
        "# Gift wrap\n\nWe wrap gifts.\n\n## Cost\n\nWrapping costs $2."
    )
    (folder / "post.md").write_text("# Delivery\n\nWe deliver.\n\n## Cost\n\nDelivery costs $5.")
    for text in ("do you do gift wrap?", question):
        tools = [articles(folder, embeddings=embeddings)]
        async with Agent(tools, db=tmp_path / "a.db", embeddings=embeddings) as agent:
            turn = await agent.send("s", text, user_id="u")
    assert answer in turn.text


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("배송비는 얼마예요?", "3000원"),
        ("주문을 취소하고 싶어요", "내역"),
        ("오늘 날씨 어때요?", "found nothing"),
    ],
)
async def test_korean_is_found_whatever_its_endings(build, folder, question, answer):
    (folder / "a.md").write_text("# 배송비 안내\n\n배송비가 3000원입니다.", encoding="utf-8")
    (folder / "b.md").write_text(
        "# 주문 취소\n\n주문 내역에서 취소할 수 있습니다.", encoding="utf-8"
    )
    assert answer in (await Chat(build([articles(folder)])).say(question)).text


async def test_edits_are_taken_up_without_a_restart(build, folder):
    agent = build([articles(folder)])

    async def comes_to_say(words):
        for attempt in range(50):
            name = f"{words}{attempt}".replace(" ", "")
            if words in (await agent.send(name, "is there a pool?", user_id=name)).text:
                return True
            await asyncio.sleep(0.1)
        return False

    assert await comes_to_say("found nothing")
    (folder / "pool.md").write_text("# Pool\n\nThe pool opens at 7.")
    assert await comes_to_say("opens at 7")
    (folder / "pool.md").write_text("# Pool\n\nThe pool opens at 8.")
    assert await comes_to_say("opens at 8")
    (folder / "pool.md").write_text("---\ndraft: true\n---\n# Pool\n\nThe pool opens at 9.")
    assert await comes_to_say("Sorry")


async def test_words_are_searched_until_the_vectors_are_ready(folder, monkeypatch):
    (folder / "long.md").write_text("# Rules\n\n" + "Be kind. " * 700)
    may_embed, embed = threading.Event(), Encoder.embed_documents
    monkeypatch.setattr(Encoder, "embed_documents", lambda *a: may_embed.wait(60) and embed(*a))
    try:
        async with Agent([articles(folder)], db=":memory:", embeddings=None) as agent:
            assert (await agent.send("s", "is there a sauna?", user_id="u")).text == SAUNA
    finally:
        may_embed.set()


async def test_a_tool_is_prepared_when_the_agent_is_entered():
    prepared = []

    @tool(read_only=True, prepare=lambda: prepared.append("index"))
    def look() -> None: ...

    agent = Agent([look], db=":memory:")
    assert not prepared
    async with agent:
        assert prepared == ["index"]
