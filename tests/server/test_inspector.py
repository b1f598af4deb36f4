"""The inspector in headless Chromium: failures, procedures, forks and replays."""

import asyncio
import json

from opentelemetry.sdk.trace import TracerProvider
from playwright.async_api import expect

from surefoot import Agent, Refuse, tool
from surefoot.testing import ScriptedModel
from tests.procedures.desk import CODE, Desk
from tests.server.hosted import Host, opened
from tests.server.test_console import MARKUP, browser, button, pytestmark  # noqa: F401
from tests.shop import Chat, Shop

# ruff: noqa: F811
SESSION = "staff#sessions=s"


async def fork(page, turn, text):
    step = page.locator(".turn").nth(turn - 1).locator(".body > .steps > .step").first
    await step.locator("> summary").click()
    await button(step, "Fork here").click()
    await step.get_by_label("Another message").fill(text)
    await button(step, "Run the fork").click()
    return step


async def test_a_procedure_has_its_place_and_a_fork_at_its_code_cannot_know(browser, tmp_path):
    options = {"embeddings": None, "tracer_provider": TracerProvider()}
    async with Agent(Desk().tools, db=tmp_path / "desk.db", **options) as agent:
        await Chat(agent).say("cancel my subscription", "111222")
        steps = await agent.history("s")
        async with opened(browser, Host(agent), SESSION) as page:
            place = "leave › verified › code, second try"
            await expect(page.locator(".overview .place")).to_have_text(place)
            await button(page, "Open all").click()
            await expect(page.locator(".step[open] .inside time")).to_have_count(len(steps))
            await expect(page.locator(".step").last).to_contain_text(steps[-1].trace_id)
            await expect(page.locator(".turns")).not_to_contain_text('"mark"')
            async with page.expect_download() as download:
                await button(page, "Download").click()
            saved = json.loads((await (await download.value).path()).read_text())
            assert saved["steps"] == [step.model_dump(mode="json") for step in steps]

            await page.reload()
            step = await fork(page, 2, CODE)
            await expect(step.locator(".doubts li")).to_contain_text(["depends on a secret"])
            await expect(step.locator(".original")).to_contain_text("Which code")
            await expect(step.locator(".forked")).to_contain_text("Can't be known")
            await expect(step.locator(".forked .agent")).to_have_count(0)


def limit_of(most):
    def within(amount):
        return Refuse("too_much", "Too much.") if amount > most else None

    return within


async def test_a_changed_rule_is_no_all_clear_and_a_fork_lists_each_doubt_once(browser, tmp_path):
    def desk(most):
        return Agent(Shop().tools(rules=[limit_of(most)]), db=tmp_path / "d.db", embeddings=None)

    async with desk(100) as then, desk(50) as today:
        await Chat(then).say("refund 60 on PO1001", "yes")
        async with opened(browser, Host(today), SESSION) as page:
            await button(page, "Replay").click()
            await expect(page.locator(".caveat")).to_contain_text("within has changed")
            await expect(page.locator(".tools")).not_to_contain_text("No difference")
            await page.get_by_label("Rules in a replay").select_option("with within run afresh")
            await button(page, "Replay").click()
            await expect(page.locator(".rerun .problem")).to_contain_text("rule within has changed")

            step = await fork(page, 1, "refund 25 on PO1001")
            await expect(step.locator(".original").last).to_contain_text("refunded 60")
            await expect(step.locator(".forked").last).to_contain_text("refunded 25")
            await expect(step.locator(".doubts li", has_text="within")).to_have_count(1)


async def test_each_kind_of_failure_is_found_marked_and_traced(browser, tmp_path):
    @tool(read_only=True, examples=["what is my balance"])
    def balance() -> int:
        """Use to see the balance."""
        raise RuntimeError(MARKUP)

    @tool(read_only=True, examples=["track my parcel"], timeout=0.2)
    async def track() -> None:
        """Use to track a parcel."""
        await asyncio.Event().wait()

    class Named(ScriptedModel):
        model_name: str = "acme-large"

    plain = Agent([balance, track], db=tmp_path / "d.db", embeddings=None)
    down = Agent([balance], db=tmp_path / "d.db", model=Named([ValueError("down")], repeat=True))
    async with plain, down:
        await Chat(plain, "a").say("what is my balance")
        await Chat(plain, "b").say("track my parcel")
        await Chat(down, "c").say("zzz qqq")
        async with opened(browser, Host(plain), "staff#sessions") as page:
            for kind, asked, name, trace in (
                ("Exception", "my balance", "tool balance", f"RuntimeError: {MARKUP}"),
                ("Timeout", "my parcel", "tool track", "in track"),
                ("Model outage", "zzz", "acme-large", "ValueError: down"),
            ):
                await page.get_by_role("link", name="Sessions", exact=True).click()
                await page.get_by_label("Failure").select_option(kind)
                await expect(page.locator("tbody tr")).to_have_count(1)
                await expect(page.locator("tbody")).to_contain_text(asked)
                await expect(page.locator("tbody .badge", has_text=kind)).to_be_visible()
                await expect(page.locator("tbody")).not_to_contain_text("No request")
                await page.locator("tbody a").click()
                await expect(page.locator(".step.bad", has_text=kind).first).to_contain_text(name)
                await page.locator(".flags li", has_text=kind).locator("a").first.click()
                await expect(page.locator(".failure pre").first).to_contain_text(trace)
