import pytest
from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever

from surefoot import DefinitionError, articles, tool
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
    (folder / "old.txt").write_bytes("退款说明\n\n三天到账".encode("gbk"))
    with pytest.raises(DefinitionError, match=r"old\.txt, line 1.*save the file as UTF-8"):
        articles(folder)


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
