"""Languages that have no pack: following them, translating into them, and keeping the promises."""

import asyncio
import json
import random
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from typing import Annotated

import pytest
from click.testing import CliRunner

from examples.broadband import desk as broadband
from examples.broadband.records import open_records
from surefoot import Agent, DefinitionError, Refuse, Review, Slot, SurefootError, tool
from surefoot.cli import main
from surefoot.demo import desk as demo
from surefoot.testing import ScriptedModel, call
from tests.dialogue.polyglot import Polyglot, marked

ASK = "Bitte erstatten Sie mir 40 für PO1001"
HEARS = {ASK: "de"}
REFUND = call("refund", order_id="PO1001", amount="40")
QUESTION = "⟦de Refund 40,00\N{NO-BREAK SPACE}€ on PO1001?⟧"
NOTES = {}


def within_limit(order_id, amount):
    if note := NOTES.get(order_id):
        return Refuse("note", note)
    if amount > 500:
        return Refuse("too_much", f"At most 500 of {order_id} can be refunded, not {amount}.")
    return Review("large", "A colleague checks large sums.") if amount > 100 else None


@pytest.fixture
def paid():
    NOTES.clear()
    return []


@pytest.fixture
async def desk(store, paid):
    agents = []

    def desk(answers, reviewer=None, confirm="Refund {amount} on {order_id}?", **options):
        @tool(confirm=confirm, reply="Refunded {amount}.", rules=[within_limit], label="pay back")
        def refund(order_id: str, amount: Annotated[Decimal, Slot(currency="EUR")]) -> None:
            """Use to refund."""
            paid.append((order_id, amount))

        reviewer = Polyglot(HEARS) if reviewer is None else reviewer
        model = ScriptedModel(answers, repeat=True)
        agents.append(Agent([refund], db=store, model=model, reviewer=reviewer, **options))
        return agents[-1]

    yield desk
    for agent in agents:
        await agent.close()


async def say(agent, text, session="s", **options):
    return await agent.send(session, text, **{"user_id": "u"} | options)


def writes(amount="40"):
    return [[call("refund", order_id="PO1001", amount=amount), call("end_request")]]


async def test_a_typed_yes_runs_the_write_and_the_session_replays(desk, paid):
    agent = desk(writes())
    assert (await say(agent, ASK)).text == QUESTION
    turn = await say(agent, "Ja, bitte")
    assert turn.text.startswith("⟦de Refunded 40,00")
    assert "⟦de pay back⟧" in turn.receipts[0].summary
    assert paid == [("PO1001", 40)]
    silent = Polyglot({})
    assert (await desk([], silent).replay("s")).diverged is None
    assert silent.batches == silent.read == []


@pytest.mark.parametrize("answer", ["y", "fine", "Ja, aber nur morgen"])
async def test_english_rules_take_no_yes_in_another_language(desk, paid, answer):
    agent = desk(writes(), Polyglot(HEARS, lambda kind, subject: "It is no yes."))
    await say(agent, ASK)
    assert (await say(agent, answer)).pending
    assert paid == []


@pytest.mark.parametrize("remark", ["no", "cancel", "restart", "person"])
async def test_a_no_a_cancel_and_a_wish_for_a_person_need_no_pack(desk, paid, remark):
    agent = desk(
        writes(), Polyglot(HEARS | {"Lieber nicht": {"written_in": "de", "remark": remark}})
    )
    await say(agent, ASK)
    turn = await say(agent, "Lieber nicht")
    assert (turn.pending and turn.pending.kind) == ("handoff" if remark == "person" else None)
    assert all(line.startswith("⟦de") for line in turn.text.splitlines())
    assert paid == []


async def test_a_yes_sent_before_the_question_was_shown_runs_nothing(desk, paid):
    agent = desk(writes())
    await asyncio.gather(say(agent, ASK), say(agent, "Ja, bitte"))
    assert (await agent.state("s")).pending_confirm.summary == QUESTION
    assert paid == []


async def test_a_false_report_is_held_back(desk):
    lie = "Ihre Bestellung wurde erstattet."
    agent = desk([lie], Polyglot(HEARS, lambda kind, subject: "Nothing was refunded."))
    assert lie not in (await say(agent, ASK)).text
    assert lie not in (await say(desk([lie], False), ASK, "unreviewed")).text


@pytest.mark.parametrize("store", ["sqlite", "postgres"], indirect=True)
async def test_workers_share_translations_and_only_a_changed_template_is_made_afresh(desk):
    first, second = Polyglot(HEARS), Polyglot(HEARS, translate=lambda code, text: f"neu {text}")
    agent = desk(writes(), first)
    await asyncio.gather(say(agent, ASK, "a"), say(agent, ASK, "b", user_id="v"))
    asked = [text for batch in first.batches for text in batch]
    assert len(first.batches) <= 4
    assert len(asked) == len(set(asked))
    assert (await say(desk(writes(), second), ASK, "c")).text == QUESTION
    assert second.batches == []
    changed = desk(writes(), second, confirm="Pay {amount}?")
    assert (await say(changed, ASK, "d")).text.startswith("neu Pay 40,00")
    assert second.batches == [["Pay {amount}?"]]


async def test_english_and_chinese_sessions_ask_nothing_about_language(desk):
    reviewer = Polyglot({})
    agent = desk(writes(), reviewer)
    for text in ["refund 40 on PO1001 please", "headphones", "ok", "请给订单PO1001退款", "40"]:
        await say(agent, text)
    assert reviewer.read == reviewer.batches == []


async def test_the_hosts_own_version_wins(desk):
    confirm = {"en": "Refund {amount}?", "de-AT": "{order_id} erstatten?"}
    agent = desk(writes(), confirm=confirm, wording={"declined": {"de": "Passt."}})
    turn = await say(agent, ASK)
    assert turn.text == "PO1001 erstatten?"
    assert (await agent.decline("s", turn.pending.id, user_id="u")).text == "Passt."


@pytest.mark.parametrize("seed", range(6))
async def test_a_translation_that_alters_a_field_or_a_figure_is_not_used(desk, seed):
    spoil = random.Random(seed).choice(
        [
            lambda text: text.replace("{amount}", "{betrag}").replace("500", "50"),
            lambda text: text.replace("{amount}", "").replace("{1}", ""),
            lambda text: text + " {order_id.__class__}",
            lambda text: text + " https://example.org",
            lambda text: text + " }",
        ]
    )
    reviewer = Polyglot(HEARS, translate=lambda code, text: marked(code, spoil(text)))
    assert (await say(desk(writes(), reviewer), ASK)).text == QUESTION[4:-1]
    turn = await say(desk(writes("900"), reviewer), ASK, "b")
    assert turn.text.startswith("At most 500 of PO1001 can be refunded, not 900.")


async def test_a_confirmation_keeps_its_words_when_translations_come_late(desk, paid):
    reviewer = Polyglot(HEARS)
    reviewer.is_down = True
    agent = desk(writes(), reviewer)
    assert (await say(agent, ASK)).text == QUESTION[4:-1]
    reviewer.is_down = False
    await say(agent, "Ja, bitte")
    assert paid == [("PO1001", 40)]
    assert "⟦de" in (await say(agent, ASK)).text


async def test_a_yes_in_a_third_language_still_answers_the_question(desk, paid):
    agent = desk(writes(), Polyglot(HEARS | {"Sí, adelante": "es"}))
    await say(agent, ASK)
    assert (await say(agent, "Sí, adelante")).text.startswith("⟦es Refunded")
    assert len(paid) == 1


async def test_an_f_string_is_translated_as_a_template(desk):
    reviewer = Polyglot(HEARS)
    turn = await say(desk(writes("900"), reviewer), ASK)
    assert turn.text.startswith("⟦de At most 500 of PO1001 can be refunded, not 900.⟧")
    assert "PO1001" not in json.dumps(reviewer.batches)


async def test_a_message_from_data_is_translated_without_its_values_and_not_shared(desk):
    NOTES["PO1001"] = "It was frozen by Ada Byron on 2026-03-04, so write to ada@example.org."
    reviewer = Polyglot(HEARS)
    agent = desk(writes(), reviewer)
    assert (await say(agent, ASK)).text.startswith(marked("de", NOTES["PO1001"]))
    assert reviewer.batches[-1] == ["It was frozen by {0} on {1}, so write to {2}."]
    assert "frozen" not in str([*map(dict, agent._db.rows("SELECT * FROM surefoot_translations"))])
    assert (await agent.replay("s")).diverged is None


async def test_staff_see_the_language_and_the_write_in_their_own(desk, paid):
    agent = desk(writes("200"))
    await say(agent, ASK)
    assert "⟦de A colleague checks large sums.⟧" in (await say(agent, "Ja, bitte")).text
    [case] = await agent.inbox()
    assert (case.brief.language, case.summary[:10]) == ("de", "pay back (")
    assert (await agent.case(case.id)).why == ["A colleague checks large sums."]
    assert "⟦de Refunded" in (await agent.review("s", case.id, approve=True, by="kim")).text


async def test_the_language_follows_the_customer_but_not_a_bare_answer(desk):
    wish = "Could you answer in Spanish, please?"
    hears = {"注文を返金してください": "ja", wish: {"written_in": "en", "asks_for": "es"}}
    agent = desk(["…"], Polyglot(HEARS | hears | {"where is my order?": "en"}))
    for text, language in [
        (ASK, "de"), ("PO1001", "de"), ("ok", "de"), ("40", "de"), ("注文を返金してください", "ja"),
        ("where is my order?", "en"), (wish, "es"), ("where is my order?", "es"),
    ]:  # fmt: skip
        await say(agent, text)
        assert (await agent.state("s")).language == language, text


async def test_the_host_or_the_locale_may_give_the_language(desk):
    agent = desk(writes())
    assert (await say(agent, "PO1001", language="de-CH")).text == QUESTION
    assert (await say(agent, "PO1001", "b", locale="de-DE")).text == QUESTION
    assert "⟦" not in (await say(agent, "I want my money back", "c", locale="de-DE")).text
    assert (await say(desk(writes(), languages=["de", "en"]), "PO1001", "d")).text == QUESTION
    with pytest.raises(SurefootError, match="language must be a known code"):
        await say(agent, "hi", language="../x")


async def test_with_no_model_nothing_changes(db):
    with pytest.raises(DefinitionError, match="reviewer can serve a language that has no pack"):
        demo.build_agent(db, languages=["en", "de"])
    async with Agent([demo.cancel_order], db=db) as agent:
        assert (await say(agent, "hello", language="de")).text.startswith("Hello!")


async def test_an_arabic_question_waits_for_its_answer(desk):
    agent = desk(["ما رقم الطلب؟"], Polyglot({"أريد استرداد أموالي": "ar"}))
    assert (await say(agent, "أريد استرداد أموالي")).status == "need_user_input"


def reading(decision, **slots):
    return call("report_reading", decision=decision, confidence=1, reason="", slots=slots)


@pytest.fixture
def provider(tmp_path):
    def provider(answers, hears):
        records, model = open_records(f"sqlite:///{tmp_path}/records"), ScriptedModel(answers)
        reviewer, db = Polyglot(hears), str(tmp_path / "desk.db")
        options = {"model": model, "reviewer": reviewer, "embeddings": None}
        return broadband.build_agent(db, records, lambda _: "481516", **options), model, reviewer

    return provider


@pytest.mark.parametrize(
    "code",
    ["Der Code ist 481516", "コードは481516です", "الرمز هو ٤٨١٥١٦", "٤٨١٥١٦", "481516입니다"],
)
async def test_a_procedure_with_a_code_runs_with_no_pack(provider, code):
    script = [
        reading("leave"),
        reading("answers_the_open_question", answer_1=False),
        reading("agrees_to_the_desks_question"),
    ]
    lost = {"written_in": "de", "remark": "not_received"}
    agent, model, reviewer = provider(script, {"Ich möchte kündigen": "de", "Nichts kam": lost})
    async with agent:
        lines = ["Ich möchte kündigen", "Nichts kam", code, "Nein danke", "Ja, bitte"]
        told = [(await say(agent, line, user_id="ann")).text for line in lines]
        assert "⟦de I have sent it again.⟧" in told[1]
        assert told[2:] == [
            "⟦de Before you go: would you stay for 20% off?⟧",
            "⟦de End your subscription? Your line will close at the end of this month.⟧",
            "⟦de Your subscription is cancelled.⟧",
        ]
        assert all(line.startswith("⟦de") for text in told for line in text.splitlines())
        seen = str([model.prompts, reviewer.read, await agent.transcript("s")])
        assert "481516" not in seen
        assert "٤٨١٥١٦" not in seen
        assert (await agent.replay("s")).diverged is None


@pytest.mark.parametrize("text", ["Mi clave es 481516", "認証番号は481516です", "Мой код 481516"])
async def test_a_code_that_nobody_asked_for_reaches_no_model(provider, text):
    agent, model, reviewer = provider(["…"], {})
    async with agent:
        await say(agent, text, user_id="ann")
    assert model.prompts
    assert "481516" not in str([model.prompts, reviewer.read])


async def test_a_date_in_a_template_or_an_f_string_is_written_by_babel(provider):
    past, day = date(2020, 3, 2), datetime.now(UTC).date() + timedelta(20)
    script = [
        reading("move_visit", day=str(past)),
        reading("answers_the_open_question", day=str(day)),
    ]
    agent, _, _ = provider(script, {"Bitte Termin verschieben": "de"})
    async with agent:
        turn = await say(agent, "Bitte Termin verschieben", user_id="ann")
        assert turn.text.startswith("⟦de Nothing is free on Montag, 2. März 2020.⟧")
        await say(agent, "Dann eben später", user_id="ann")
        turn = await say(agent, "1", user_id="ann")
        assert turn.pending
        assert f"{day:%A}" not in turn.text


async def test_the_model_words_an_article_that_it_only_pointed_to(provider):
    answer = "Rückerstattungen dauern einige Werktage."
    script = [reading("search_articles", question="how long do refunds take"), answer]
    agent, _, _ = provider(script, {"Wie lange dauert eine Erstattung?": "de"})
    async with agent:
        assert (await say(agent, "Wie lange dauert eine Erstattung?")).text == answer


TARGET = """
from surefoot.demo.desk import build_agent
from tests.dialogue.polyglot import Polyglot

agent = build_agent("demo.db", model=Polyglot({}), embeddings=None)
"""


def test_the_command_writes_a_pack_that_can_be_corrected_and_shipped(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "translating.py").write_text(TARGET)
    command = ["translate", "translating.py:agent", "de"]
    assert CliRunner().invoke(main, command).exit_code == 0
    assert "may hold corrections" in CliRunner().invoke(main, command).output
    file = tmp_path / "de" / "translations.toml"
    corrected = file.read_text().replace("⟦de Cancel order {order_id}?⟧", "{order_id} stornieren?")
    file.write_text(corrected)
    reviewer = Polyglot({"Bitte PO1002 stornieren": "de"})
    model = ScriptedModel([reading("cancel_order"), reading("cancel_order", order_id="PO1002")])
    options = {"languages": ["en", "zh", "de"], "embeddings": None}
    agent = demo.build_agent("new.db", model=model, reviewer=reviewer, **options).sync
    listed = agent.send("s", "Bitte PO1002 stornieren", user_id="alice").text
    assert "⟦de not shipped yet⟧" in listed
    assert agent.send("s", "PO1002", user_id="alice").text == "PO1002 stornieren?"
    assert reviewer.batches == []
    agent.close()
    with pytest.raises(DefinitionError, match="no reviewer to read a yes"):
        demo.build_agent("new.db", **options)
