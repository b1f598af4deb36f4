"""Conversations that outgrow a model's context window."""

import json
import random

import pytest
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage

from surefoot import Limits, Refuse, tool, when
from surefoot.llm.window import fitted, size_of
from surefoot.testing import ScriptedModel
from tests.llm.asking import OPENING, ask, models_of
from tests.llm.desk import DONE, LOOKUP, POLICY, REFUND, Desk, is_review, refund, tools_of
from tests.llm.mock import Fails, Says
from tests.shop import Chat

WINDOW = 4096
STORY = "The courier came and then went away again. " * 70
LLAMA_CPP = f"request (5000 tokens) exceeds the available context size ({WINDOW} tokens)"
VLLM = f"This model's maximum context length is {WINDOW} tokens. However, you requested 5000 tokens"
SERVERS = [
    ("openai", LLAMA_CPP),
    ("openai", VLLM),
    ("openai", f"The prompt (length 5000) is longer than the maximum model length of {WINDOW}."),
    ("responses", "context_length_exceeded"),
    ("anthropic", "prompt is too long: 5000 tokens > 4096 maximum"),
    ("gemini", "The input token count exceeds the maximum number of tokens allowed"),
    ("bedrock", "Input is too long for requested model."),
]


def tokens(request):
    return len(json.dumps(request, ensure_ascii=False).encode()) // 4


def small(words=LLAMA_CPP):
    return lambda request: Fails(400, words) if tokens(request) > WINDOW else None


async def ramble(chat, turns=8):
    for number in range(turns):
        assert (await chat.say(f"Part {number} about AB-77{number}. {STORY}")).text == DONE


@pytest.mark.parametrize(("kind", "words"), SERVERS)
async def test_an_overflow_folds_the_conversation_and_a_refund_still_runs(
    serve, build, shop, kind, words
):
    desk, spare = Desk(refuses=small(words)), ScriptedModel([])
    provider = serve(desk)
    model = provider.client(kind)
    chat = Chat(build(tools_of(shop), model=model, fallback_model=spare, instructions=POLICY))
    await ramble(chat)
    desk.moves = [LOOKUP, REFUND]
    await refund(chat)
    assert desk.refused
    assert (shop.refunds, spare.prompts) == ([("PO1001", 40)], [])
    last = json.dumps([r for r in provider.requests if not is_review(r)][-1])
    assert all(kept in last for kept in ("AB-770", "State of the desk: {"))
    assert (await chat.agent.replay("s")).diverged is None


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        ("openai", {"profile": {"max_input_tokens": WINDOW}}),
        ("ollama", {"num_ctx": WINDOW}),
    ],
)
async def test_a_window_that_is_known_is_never_exceeded(serve, build, shop, kind, settings):
    desk = Desk(refuses=small())
    await ramble(Chat(build(tools_of(shop), model=serve(desk).client(kind, **settings))))
    assert desk.refused == []


async def test_ollama_is_always_told_its_window(serve):
    provider = serve(Says("Hello."))
    plain = provider.client("ollama")
    for model in (plain, provider.client("ollama", num_ctx=8192), plain.bind(options={"seed": 1})):
        await ask(model)
    assert [r["options"]["num_ctx"] for r in provider.requests] == [32768, 8192, 32768]
    assert plain.num_ctx is None
    assert "256 tokens is too small" in (await ask(provider.client("ollama", num_ctx=256))).error


async def test_a_result_that_overflows_is_shortened_for_the_planner_and_the_reviewer(
    serve, build, shop
):
    @tool(read_only=True)
    def lookup(order_id: str) -> dict:
        """Use to see an order."""
        return {"status": "delivered", "scans": [f"scanned at depot {n}" for n in range(2000)]}

    desk = Desk(LOOKUP, REFUND, refuses=small())
    provider, tools = serve(desk), [lookup, tools_of(shop)[1]]
    options = {"instructions": POLICY, "limits": Limits(max_shown_chars=60_000)}
    chat = Chat(build(tools, model=provider.client("openai"), **options))
    await refund(chat)
    taken = [request for request in provider.requests[1:] if request not in desk.refused]
    assert {is_review(request) for request in taken} == {True, False}
    for sent in (str(request["messages"][1:]) for request in taken):
        assert all(kept in sent for kept in ("delivered", "of 2000 left out", "sort out 40"))
    assert (await chat.agent.replay("s")).diverged is None


async def test_a_reviewer_with_a_smaller_window_keeps_results_before_old_talk(serve, build, shop):
    planner, reviewer = Desk(LOOKUP), serve(Desk(refuses=small()))
    models = {"model": serve(planner).client("openai"), "reviewer": reviewer.client("openai")}
    chat = Chat(build(tools_of(shop), **models, instructions=POLICY))
    await chat.say("Is anything known of PO1001?")
    await ramble(chat)
    planner.moves = [REFUND]
    await refund(chat)
    record = reviewer.requests[-1]["messages"][-1]["content"]
    assert all(kept in record for kept in ('"status":"delivered"', "Part 7", "are left out"))
    assert "Part 0" not in record


async def test_a_message_that_is_to_be_judged_is_never_judged_in_part(serve, build, shop):
    desk = Desk(refuses=small())
    rule = when("someone is hurt", Refuse("hurt", "Please call a doctor."))
    provider = serve(desk)
    chat = Chat(build(tools_of(shop), model=provider.client("openai"), message_rules=[rule]))
    assert (await chat.say(STORY * 6)).text != DONE
    reviews = list(filter(is_review, provider.requests))
    assert reviews
    assert all(request in desk.refused for request in reviews)


async def test_a_light_model_reads_a_shortened_conversation(serve, build, shop):
    desk = Desk(refuses=small())
    chat = Chat(build(shop.tools(), light_model=serve(desk).client("openai")))
    await chat.say(STORY * 3, STORY * 3 + "Well?")
    asked = [e for s in await chat.agent.history("s") for e in s.exchanges if e.kind == "model"]
    assert desk.refused
    assert not any(exchange.output.get("error") for exchange in asked)


async def test_an_answer_that_runs_into_the_windows_end_is_asked_for_with_more_room(serve):
    provider = serve(Says("It has", stop="length", read=4046), Says("It has shipped.", read=2000))
    answer = await ask(provider.client("openai"), [*OPENING, HumanMessage(STORY * 5)])
    assert (answer.text, answer.tokens) == ("It has shipped.", 4096 + 2050)
    assert tokens(provider.requests[1]) < tokens(provider.requests[0]) * 0.6


async def test_a_fallback_gets_the_whole_prompt_that_could_not_be_made_to_fit(serve):
    provider, spare = serve(Fails(400, LLAMA_CPP)), ScriptedModel(["Hello."])
    messages = [*OPENING, HumanMessage(STORY)]
    assert (await ask(models_of(provider.client("openai"), spare), messages)).text == "Hello."
    assert spare.prompts[0][-1].text == STORY


@pytest.mark.parametrize(
    "failure", [Fails(500, "context deadline exceeded"), Fails(429, "Input is too long per minute")]
)
async def test_an_outage_is_no_overflow(serve, failure):
    provider = serve(failure, Says("Hello."))
    await ask(provider.client("openai"), [*OPENING, HumanMessage(STORY)])
    assert provider.requests[0] == provider.requests[1]


@pytest.mark.parametrize("seed", range(20))
def test_a_fitted_prompt_fits_and_says_where_it_was_cut(seed):
    pick, messages = random.Random(seed), list(OPENING)
    for number in range(pick.randint(1, 4)):
        words = "".join(pick.choices(["parcel ", "包裹", "1234", '"'], k=pick.randint(0, 3000)))
        call = {"id": str(number), "name": "lookup", "args": {}}
        result = ToolMessage(json.dumps([words], ensure_ascii=False), tool_call_id=str(number))
        messages += [HumanMessage(words), AIMessage("", tool_calls=[call]), result]
    shorter = fitted(messages, room := pick.randint(2000, 4000))
    assert size_of(shorter) <= room
    for before, after in zip(messages, shorter, strict=True):
        assert after == before or "left out" in after.text
