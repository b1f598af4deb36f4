import asyncio
from typing import Annotated

import pytest
from click.testing import CliRunner
from pydantic import BaseModel

from surefoot import Refuse, Slot, SurefootError, tool
from surefoot.cli import main
from surefoot.demo import desk
from surefoot.evaluation.disguise import Disguise
from surefoot.evaluation.export import export
from surefoot.testing import ScriptedModel, call, check_scenario
from tests.shop import Chat

PRIVATE = ("alice", "Zhang Wei", "zw@mail.test", "1234 5678", "Harbour", "幸福路", "Elm Road")


@pytest.fixture
def exported(db, tmp_path):
    agent, file = desk.build_agent(db).sync, tmp_path / "session.yaml"
    for text in (
        "where is my order PO1002? I am Zhang Wei, zw@mail.test, 138 1234 5678",
        "change the address of PO1002 to 9 Elm Road, Bath",
        "yes",
        "把PO1004的地址改成北京市朝阳区幸福路8号",
        "不用了",
        "I want 500 in compensation for PO1001",
    ):
        turn = agent.send("s", text, user_id="alice")
    turn = agent.confirm("s", turn.pending.id, user_id="alice")
    agent.review("s", turn.pending.id, approve=True, by="kim")
    result = CliRunner().invoke(
        main,
        ["export", f"demo:{db}", "s", str(file), "--hide", "Zhang Wei"],
        catch_exceptions=False,
    )
    assert "It passes." in result.output
    return file


def test_an_exported_session_has_no_personal_details_and_passes_with_no_backend(exported):
    text = exported.read_text(encoding="utf-8")
    assert [detail for detail in PRIVATE if detail in text] == []
    check_scenario(desk.Agent(desk.TOOLS, db=":memory:"), exported)


@pytest.mark.parametrize(
    "broken", [{"rules": []}, {"read_only": True, "confirm": None}, {"reply": "Paid."}]
)
def test_it_fails_when_the_behaviour_is_broken(exported, monkeypatch, broken):
    monkeypatch.setattr(desk.compensate, "_options", desk.compensate._options | broken)
    with pytest.raises((AssertionError, SurefootError), match=r"session\.yaml, line"):
        check_scenario(desk.Agent(desk.TOOLS, db=":memory:"), exported)


async def test_a_models_answers_are_exported_too(build, shop, tmp_path):
    model = ScriptedModel([call("lookup", order_id="PO1001"), "Order PO1001 is delivered."])
    agent = build([shop.lookup_tool(examples=[])], model=model)
    await Chat(agent).say("any word on PO1001?")
    (file := tmp_path / "s.yaml").write_text(await export(agent, "s"))
    await asyncio.to_thread(check_scenario, agent, file)
    assert (len(model.prompts), len(shop.lookups)) == (2, 1)


async def test_a_nested_name_and_an_exceptions_message_are_left_out(build):
    class Guest(BaseModel):
        name: str

    @tool
    def invite(guest: Guest) -> None:
        raise ValueError("barred by Dr Quill")

    agent = build([invite], model=ScriptedModel([call("invite", guest={"name": "Mo Farley"})]))
    await Chat(agent).say("I am bringing Mo Farley", "yes")
    scenario = await export(agent, "s")
    assert ("Farley" in scenario, "Quill" in scenario, "invite" in scenario) == (False, False, True)


@pytest.mark.parametrize("user", ["alice", "48213", "zw@mail.test", "13812345678"])
async def test_the_user_has_one_stand_in_as_owner_and_as_argument(build, tmp_path, user):
    @tool(read_only=True)
    def points(user_id: str) -> int:
        return 7

    agent = build([points], model=ScriptedModel([call("points", user_id=user), "You have 7."]))
    await Chat(agent, user_id=user).say("how many points do I have?")
    (file := tmp_path / "s.yaml").write_text(await export(agent, "s"))
    assert user not in file.read_text()
    await asyncio.to_thread(check_scenario, agent, file)


async def test_details_that_are_keys_are_left_out(build, tmp_path):
    saved = Slot(choices=lambda: ["9 Elm Road", "12 Harbour Road"])

    @tool(examples=["send me a catalogue"], reply="It is on its way.")
    def post(address: Annotated[str, saved]) -> dict:
        return {"zw@mail.test": "notified"}

    agent = build([post])
    await Chat(agent).say("send me a catalogue", "9 Elm Road", "yes")
    (file := tmp_path / "s.yaml").write_text(await export(agent, "s"))
    assert "notified" in file.read_text()
    assert [detail for detail in PRIVATE if detail in file.read_text()] == []
    await asyncio.to_thread(check_scenario, agent, file)


def test_one_detail_has_one_stand_in_however_it_is_spelt():
    disguise = Disguise(keep=["6817146515"])
    record = {"name": {"first_name": "Ann"}, "phone": "+14152837465", "items": [{"name": "Lamp"}]}
    said = "ANN here, (415) 283-7465, card 4111 1111 1111 1111"
    said += ", annual Lamp 6817146515 on 2026-03-04 10:30"
    disguise.search([record, said])
    assert disguise.apply([record["phone"], said]) == [
        "+14155550100",
        "Redactedb here, (415) 555-0100, card 0000 0000 0555 0101"
        ", annual Lamp 6817146515 on 2026-03-04 10:30",
    ]


async def test_objections_and_text_rules_replay_offline(build, shop, tmp_path):
    asked = []

    def polite(text):
        asked.append(text)
        return Refuse("rude", "Please be civil.") if "idiot" in text else None

    def review(kind, subject):
        asked.append(subject)
        return "zw@mail.test is not insured." if kind == "write" else None

    model = ScriptedModel([call("refund", order_id="PO1001", amount=40), "Sorry, I can't."], review)
    rules = {"message_rules": [polite], "reply_rules": [polite]}
    agent = build([shop.refund_tool(examples=[])], model=model, instructions="Be fair.", **rules)
    await Chat(agent).say("you idiot", "40 back on PO1001")
    text, live = await export(agent, "s"), len(asked)
    assert "is not insured" in text
    assert "zw@mail.test" not in text
    (file := tmp_path / "s.yaml").write_text(text)
    await asyncio.to_thread(check_scenario, agent, file)
    assert (len(model.prompts), len(asked)) == (2, live)
