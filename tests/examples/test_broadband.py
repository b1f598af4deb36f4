"""examples/broadband: its scenarios, and its web app as a browser and a bank would use it."""

import ast
import re
from pathlib import Path

import httpx
import pytest

from examples.broadband import desk
from examples.broadband.app import create_app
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


async def test_a_guest_logs_in_is_refunded_and_proves_who_they_are(web, capsys):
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
