"""examples/broadband: its scenarios, and its web app as a browser and a bank would use it."""

import ast
import re
from pathlib import Path

import httpx
import pytest

from examples.broadband import desk
from examples.broadband.app import create_app
from surefoot.testing import check_scenario, each_scenario

FOLDER = Path(desk.__file__).parent


@each_scenario(FOLDER / "scenarios")
def test_scenario(scenario):
    check_scenario(desk.for_scenarios, scenario)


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
