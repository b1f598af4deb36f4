"""The manual is run and held against the code."""

import ast
import inspect
import re
import sys
from functools import partial
from pathlib import Path
from types import ModuleType

import httpx
import pytest

import surefoot
from surefoot.cli import main
from surefoot.graph.transitions import mermaid
from surefoot.tools.definition import Options

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("README*.md"), *ROOT.glob("docs/*.md")])
CODE = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)


def text_of(page):
    return (ROOT / page).read_text(encoding="utf-8")


@pytest.fixture
def run_page(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "page", module := ModuleType("page"))

    async def run_page(page):
        for block in CODE.findall(text_of(page)):
            code = compile(block, str(page), "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
            if inspect.iscoroutine(running := eval(code, vars(module))):
                await running
        return module

    return run_page


@pytest.mark.parametrize(
    "page", [p for p in PAGES if CODE.search(text_of(p))], ids=lambda p: p.name
)
async def test_a_pages_code_runs(page, run_page):
    await run_page(page)


async def test_the_tutorials_app_serves_those_who_are_logged_in(run_page):
    transport = httpx.ASGITransport((await run_page("docs/tutorial.md")).app)
    async with httpx.AsyncClient(transport=transport, base_url="http://desk/help") as client:
        send = partial(client.post, "/sessions/web-1/messages", json={"text": "I want a refund"})
        assert (await send()).status_code == 401
        client.cookies["login"] = "anns-secret"
        assert "BK101" in (await send()).json()["choices"]
        assert (await client.get("/staff/inbox")).status_code == 403


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]+)", text_of(page))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_diagram_is_the_tables():
    assert mermaid() in text_of("docs/architecture.md")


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
