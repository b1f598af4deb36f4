"""examples/broadband: its scenarios, and its web app as a browser and a bank would use it."""

import ast
import re
from datetime import timedelta
from pathlib import Path

import httpx
import pytest

from examples.broadband import desk, identity
from examples.broadband.app import create_app
from examples.broadband.records import Customer, now, open_records
from surefoot.evaluation.export import export
from surefoot.evaluation.scenario import load_scenarios
from surefoot.evaluation.trial import run_trial
from surefoot.testing import check_scenario, each_scenario

FOLDER = Path(desk.__file__).parent


@each_scenario(FOLDER / "scenarios")
def test_scenario(scenario):
    check_scenario(desk.for_scenarios, scenario)


async def test_a_session_is_exported_without_its_code_and_plays_again(db, tmp_path):
    async with desk.for_scenarios(db) as agent:
        await agent.notify("s", "Hello there", user_id="guest")
        await agent.identify("s", user_id="ann", previous="guest")
        for text in ["refund $5 of this invoice", "yes", "change my address", "it is 123456"]:
            await agent.send("s", text, user_id="ann", context={"invoice_id": "INV-1002"})
        [_, refund] = await agent.writes()
        await agent.complete(f"re_{refund.id}", ok=True)
        (file := tmp_path / "s.yaml").write_text(text := await export(agent, "s"), "utf-8")
        assert ("completes: ok" in text, "123456" in text) == (True, False)
        assert (await run_trial(agent, *load_scenarios(file))).failures == []


@pytest.fixture
def records(tmp_path):
    return open_records(f"sqlite:///{tmp_path}/records.db")


@pytest.fixture
async def say(db, records):
    """Ann's side of a conversation, which returns the last reply. Every code is 481516."""

    async def say(*texts, session="s", user_id="ann"):
        return [await agent.send(session, text, user_id=user_id) for text in texts][-1].text

    async with desk.build_agent(db, records, lambda phone: "481516") as agent:
        yield say


async def test_a_code_is_not_stored_in_clear(say, tmp_path):
    assert "texted you" in await say("change my address")
    assert b"481516" not in (tmp_path / "records.db").read_bytes()


async def test_a_code_works_once(say):
    await say("change my address", session="other")
    assert "street" in await say("change my address", "481516")
    assert "no longer valid" in await say("481516", session="other")


async def test_a_code_expires(say, monkeypatch):
    await say("change my address")
    monkeypatch.setattr(identity, "now", lambda: now() + timedelta(minutes=11))
    assert "no longer valid" in await say("481516")


async def test_conversations_share_the_tries_of_a_code(say):
    await say("change my address", session="other")
    await say("change my address", "111111", "222222")
    assert "no longer valid" in await say("333333", "481516", session="other")


async def test_a_customer_gets_three_codes_an_hour(say):
    said = [await say("change my address", session=session) for session in "abcd"]
    assert ["texted you" in text for text in said] == [True, True, True, False]


async def test_no_text_is_claimed_for_an_account_with_no_phone(say):
    said = await say("change my address", user_id="kim")
    assert "no phone number" in said
    assert "texted you" not in said


@pytest.mark.parametrize(
    "change", [{"status": "cancelled"}, {"status": "paused"}, {"discount": 30}]
)
async def test_an_offer_lapses_if_the_account_changes_meanwhile(say, records, change):
    assert "Take 20% off" in await say("cancel my subscription", "481516", "yes")
    with records.begin() as db:
        db.query(Customer).filter_by(id="ann").update(change)
    assert "Thank you" not in await say("yes")
    with records() as db:
        assert db.get(Customer, "ann").discount != 20


@pytest.mark.parametrize(
    ("answer", "offered"),
    [
        ("All of it, please!", ["45.00"]),
        ("全部", ["45.00"]),
        ("not all of it, just 10", ["10.00"]),
        ("不要全部，只要10", ["10.00"]),
        ("not all of it", []),
        ("all of it except 5", []),
        ("half of the full amount", []),
        ("everything is broken", []),
        ("10 euros", []),
    ],
)
async def test_only_the_sum_that_was_asked_for_is_offered(say, answer, offered):
    assert re.findall(r"Refund \$([\d.]+)", await say("refund INV-1002", answer)) == offered


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("Flat 2, 12 High Street, Salem 97301", ["Flat 2, 12 High Street, Salem 97301"]),
        ("not 12 High Street, Salem 97301 but 7 Elm Road, Dover 19901", []),
        ("I moved 2 days ago to 12 High Street, Salem 97301", []),
    ],
)
async def test_an_address_on_one_line_is_read_whole_or_asked_for_in_parts(say, line, offered):
    said = await say("change my address", "481516", line)
    assert re.findall(r"Change your address to (.+)\?", said) == offered


def test_it_imports_only_what_is_public():
    nodes = [n for file in FOLDER.glob("*.py") for n in ast.walk(ast.parse(file.read_bytes()))]
    modules = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    assert {m for m in modules if m.startswith("surefoot")} == {"surefoot", "surefoot.server"}


@pytest.fixture
async def web(tmp_path, monkeypatch):
    monkeypatch.setenv("BANK_TOKEN", "secret")
    app = create_app(str(tmp_path))
    client = httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://desk.example")
    async with app.router.lifespan_context(app), client:
        yield client


async def test_a_guest_logs_in_is_refunded_and_proves_who_they_are(web, capsys, tmp_path):
    async def say(text, **headers):
        sent = await web.post("/help/sessions/s/messages", json={"text": text}, headers=headers)
        return sent.json()

    assert "log in" in (await say("pause my subscription for 2 months"))["text"]
    assert (await web.post("/login", json={"name": "ann", "password": "no"})).status_code == 401
    assert (await web.post("/login", json={"name": "ann", "password": "demo"})).status_code == 204

    asked = await say("refund this invoice in full", **{"X-Invoice": "INV-1002"})
    assert (await say("yes"))["receipts"] == []
    news = {"reference": f"re_{asked['pending']['id']}", "status": "paid"}
    assert (await web.post("/webhooks/bank", json=news)).status_code == 401
    for _ in range(2):
        await web.post("/webhooks/bank", json=news, headers={"X-Bank-Token": "secret"})

    await say("change my address")
    [code] = re.findall(r"your code is (\d{6})", capsys.readouterr().out)
    assert "street" in (await say(code))["text"]

    notice = {"session": "s", "user_id": "ann", "text": "Hello from us."}
    assert (await web.post("/notices", json=notice)).status_code == 403
    texts = [message["text"] for message in (await web.get("/help/sessions/s/messages")).json()]
    assert texts[0] == "pause my subscription for 2 months"
    assert texts.count("$45.00 of INV-1002 is back on your card.") == 1
    assert code not in texts
    assert web.cookies["login"].encode() not in (tmp_path / "broadband.db").read_bytes()
