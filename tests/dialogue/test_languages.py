"""The language of a reply, the host's own wording, and a pack for a third language."""

import unicodedata
from decimal import Decimal

import pytest

from surefoot import DefinitionError
from surefoot.demo.desk import build_agent
from surefoot.testing import ScriptedModel, call
from surefoot.text.language import load_language
from surefoot.text.templates import field_paths
from tests.shop import Chat

SPANISH = {
    "writing": """
        script = ["LATIN"]
        common = "el la mi un de que quiero dinero pedido hola sí gracias por favor si es"
    """,
    "wording": """
        greet = "¡Hola!"
        ask_slot = "¿Cuál es el valor de {slot}?"
        declined = "De acuerdo, no cambio nada."
    """,
    "consent": """
        [phrases]
        yes = ["sí|vale"]
        no = ["no"]
        negation = ["nunca"]
        doubt = ["solo si|quizás"]
        change = ["mejor"]
    """,
    "talk": """
        [acts]
        greet = ["hola"]
        thanks = ["gracias"]
        goodbye = ["adiós"]
        help = ["ayuda"]
        cancel = ["déjalo"]
        restart = ["empezar de nuevo"]
        why = ["por qué"]
        repeat = ["repite"]
        person = ["una persona"]
    """,
    "values": "",
    "intents": "",
}


@pytest.fixture
async def desk(db):
    async with build_agent(db) as agent:
        yield Chat(agent, user_id="alice")


@pytest.fixture
def pack(tmp_path):
    def pack(**changed):
        (folder := tmp_path / "es").mkdir()
        for name, text in (SPANISH | changed).items():
            (folder / f"{name}.toml").write_text(text, encoding="utf-8")
        return folder

    return pack


@pytest.fixture
def spanish(build, shop, pack):
    refund = shop.refund_tool(
        examples=["quiero mi dinero", "quiero un reembolso"],
        confirm={"en": "Refund {amount}?", "es": "¿Devuelvo {amount}?"},
    )
    return Chat(build([refund, shop.lookup_tool()], languages=["en", pack()]))


async def test_the_reply_follows_the_customer_from_one_language_to_the_other(desk):
    assert (await desk.say("我想为PO1002要点赔偿")).text == "您希望赔偿多少？"
    turn = await desk.say("let's say 40 please")
    assert turn.text == "Pay you 40 in compensation on order PO1002?"
    assert (await desk.say("确认")).text == "已为订单 PO1002 赔付 40。"


@pytest.mark.parametrize(
    ("asked", "question"),
    [
        ("我想要点赔偿", "确认为订单 PO1002 申请赔偿 40 吗？"),
        ("I need to be compensated", "Pay you 40 in compensation on order PO1002?"),
    ],
)
async def test_a_bare_id_or_number_keeps_the_language(desk, asked, question):
    assert (await desk.say(asked, "PO1002", "40")).text == question


async def test_wording_is_overridden_for_every_language_or_for_one(build, shop):
    wording = {"thanks": ":)", "goodbye": {"zh": "慢走！"}}
    chat = Chat(build(shop.tools(), wording=wording))
    replies = [(await chat.say(text)).text for text in ("thank you", "谢谢", "再见", "goodbye")]
    assert replies == [":)", ":)", "慢走！", "Goodbye, and take care."]


@pytest.mark.parametrize(
    ("wording", "cause"), [({"greeting": "Hi"}, "no key 'greeting'"), ({"greet": "{name}"}, "name")]
)
async def test_a_mistake_in_wording_is_named_when_the_agent_is_built(build, shop, wording, cause):
    with pytest.raises(DefinitionError, match=cause):
        build(shop.tools(), wording=wording)


def test_the_chinese_pack_words_everything_with_the_same_fields():
    en, zh = (
        {key: sorted(field_paths(text)) for key, text in load_language(x).table("wording").items()}
        for x in ("en", "zh")
    )
    assert zh == en


async def test_a_third_language_needs_only_a_pack(spanish, shop):
    turn = await spanish.say("quiero el reembolso de mi pedido PO1001")
    assert turn.text == "¿Cuál es el valor de amount?"
    assert (await spanish.say("40")).text == "¿Devuelvo 40?"
    await spanish.say("sí, solo si es hoy")
    assert shop.refunds == []
    await spanish.say("sí")
    assert shop.refunds == [("PO1001", Decimal(40))]


async def test_what_a_pack_does_not_word_is_said_in_english(spanish):
    lines = (await spanish.say("hola")).text.splitlines()
    assert (lines[0], lines[-1]) == ("¡Hola!", "What can I do for you?")


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"claims": ""}, "claims.toml is wrong: actions"),
        ({"wording": 'greet = ""'}, "wording.toml is wrong: greet"),
        ({"wording": 'greet =\N{NO-BREAK SPACE}"Hola"'}, "line 1.*no-break space"),
    ],
)
async def test_a_blank_that_would_do_harm_is_named(build, shop, pack, files, cause):
    with pytest.raises(DefinitionError, match=cause):
        build(shop.tools(), languages=["en", pack(**files)])


async def test_a_pack_may_be_saved_with_its_accents_apart(build, shop, pack):
    values = unicodedata.normalize("NFD", '[numbers]\ncurrencies = ["dólares"]')
    refund = shop.refund_tool(examples=["quiero un reembolso"], confirm="¿Devuelvo {amount}?")
    chat = Chat(build([refund], languages=[pack(values=values)]))
    assert (await chat.say("quiero un reembolso de 40 dólares, PO1001")).text == "¿Devuelvo 40?"


async def test_with_a_model_wording_and_consent_phrases_are_enough(build, shop, tmp_path):
    (folder := tmp_path / "es").mkdir()
    (folder / "wording.toml").write_text(SPANISH["wording"], encoding="utf-8")
    consent = SPANISH["consent"] + 'courtesy = ["por favor"]'
    (folder / "consent.toml").write_text(consent, encoding="utf-8")
    refund = shop.refund_tool(confirm={"en": "Refund {amount}?", "es": "¿Devuelvo {amount}?"})
    write = call("refund", order_id="PO1001", amount=40)
    lie = "Ya te he devuelto el dinero. ¿Algo más?"
    script = [lie, lie, "¿De qué pedido se trata?", write, ""]
    model = ScriptedModel(script, lambda kind, text: "No refund shows." if text == lie else None)
    chat = Chat(build([refund], model=model, languages=["en", folder]))
    assert "devuelto" not in (await chat.say("¿Cuál es el estado de mi caso?")).text
    assert (await chat.say("el paquete llegó roto")).text == "¿De qué pedido se trata?"
    assert (await chat.say("es el PO1001, y quiero 40")).text == "¿Devuelvo 40?"
    await chat.say("sí, por favor")
    assert shop.refunds == [("PO1001", Decimal(40))]
