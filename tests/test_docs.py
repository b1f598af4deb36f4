"""The manual is run and held against the code."""

import inspect
import re
from functools import partial
from pathlib import Path

import httpx
import pytest

import surefoot
from surefoot.cli import main
from surefoot.dialogue.table import diagram
from surefoot.graph.transitions import mermaid
from surefoot.tools.definition import Options
from tests.llm.mock import Provider, Says
from tests.pages import CODE, run_page

ROOT = Path(__file__).parents[1]
README = ROOT / "README.md"
PAGES = sorted([*ROOT.glob("README*.md"), *ROOT.glob("docs/*.md")])


def text_of(page):
    return (ROOT / page).read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "page", [p for p in PAGES if CODE.search(text_of(p)) and p != README], ids=lambda p: p.name
)
async def test_a_pages_code_runs(page, tmp_path):
    await run_page(page, tmp_path)


async def test_the_readmes_program_gives_its_conversation(tmp_path, monkeypatch, capsys):
    """The model's side is played back from the README itself, through the real client."""
    (conversation,) = re.findall(r"```text\n(> .*?)```", text_of(README), re.DOTALL)
    _, summary, *_, outcome = conversation.splitlines()
    refund = {"refund": {"order_id": "PO1001"}}
    planned = iter([("", {"list_orders": {}}), (summary, refund), ("", refund), (outcome, {})])

    def answer(request):
        form = request["tools"][0]["function"]
        if len(request["tools"]) > 1:
            return Says(*next(planned), thinks=False)
        passes = form["parameters"]["properties"]["decision"]["enum"][0]
        verdict = {"reason": "It is fine.", "decision": passes, "confidence": 1}
        return Says(calls={form["name"]: verdict}, thinks=False)

    with Provider(answer) as provider:
        monkeypatch.setenv("OPENAI_API_BASE", f"{provider.url}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", "none")
        page = await run_page(README, tmp_path)
        provider.shutdown()
    assert capsys.readouterr().out == conversation
    assert page.ORDERS["ann"]["PO1001"]["status"] == "refunded"


async def test_the_tutorials_app_serves_those_who_are_logged_in(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    transport = httpx.ASGITransport((await run_page(ROOT / "docs/tutorial.md", tmp_path)).app)
    async with httpx.AsyncClient(transport=transport, base_url="http://desk/help") as client:
        send = partial(client.post, "/sessions/web-1/messages", json={"text": "hello"})
        assert (await send()).status_code == 401
        client.cookies["login"] = "anns-secret"
        assert (await send()).json()["session_id"] == "web-1"
        assert (await client.get("/staff/inbox")).status_code == 403


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]+)", text_of(page))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_diagram_is_the_tables():
    assert mermaid() in text_of("docs/architecture.md")
    assert diagram() in text_of("docs/architecture.md")


def test_everything_public_is_documented():
    manual = text_of("docs/reference.md") + text_of("docs/tools.md")
    names = {
        *surefoot.__all__,
        *main.commands,
        *surefoot.Limits.model_fields,
        *Options.__annotations__,
        *inspect.signature(surefoot.Agent).parameters,
        *(name for name in vars(surefoot.Agent) if not name.startswith("_")),
    }
    spans = " ".join(re.findall(r"`([^`\n]+)`", manual))
    assert sorted(names - set(re.findall(r"[\w-]+", spans))) == []
