"""The customer's page in headless Chromium, under a host's own login."""

import base64
import re
from decimal import Decimal
from typing import Annotated

import pytest_asyncio
from playwright.async_api import expect

from surefoot import Agent, Slot, tool
from surefoot.demo.desk import build_agent
from tests.server.hosted import Host, opened
from tests.server.test_console import MARKUP, browser, button, pytestmark, write  # noqa: F401

# ruff: noqa: F811
PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
)


@pytest_asyncio.fixture(loop_scope="module")
async def agent(tmp_path):
    async with build_agent(tmp_path / "shop.db", embeddings=None) as agent:
        yield agent


def own_lines(page):
    return page.locator("#transcript .customer .text")


async def test_each_button_is_echoed_by_its_own_label(browser, agent):
    async with opened(browser, Host(agent), locale="zh-CN") as page:
        await write(page, "取消订单PO1002")
        await button(page, "不用了").click()
        await expect(own_lines(page).last).to_have_text("不用了")
        await write(page, "订单PO1001，我要赔偿500元")
        await button(page, "确认").click()
        await button(page, "撤回申请").click()
        await expect(own_lines(page).last).to_have_text("撤回申请")
        await page.reload()
        await expect(page.locator(".pressed")).to_have_text(["不用了", "确认", "撤回申请"])


async def test_a_topic_leads_to_choices_shown_once_and_to_a_plain_receipt(browser, agent):
    async with opened(browser, Host(agent)) as page:
        await expect(button(page, "Attach a photo")).to_be_hidden()
        await button(page, "cancel an order").click()
        choice = page.locator("#offers button", has_text="not shipped").first
        label = await choice.inner_text()
        await expect(page.get_by_text(label)).to_have_count(1)
        await choice.click()
        await expect(own_lines(page)).to_have_text(["Cancel an order", label])
        await button(page, "Confirm").click()
        receipt = re.compile(r"^Donecancel an orderorderPO\d+$")
        await expect(page.locator(".receipt")).to_have_text(receipt)


async def test_a_sum_has_its_currency_and_a_confirmation_is_shown_to_the_letter(browser, tmp_path):
    @tool(examples=["refund 40"], confirm="Refund {amount} as **[credit](https://x.example)**?")
    def refund(amount: Annotated[Decimal, Slot(currency="EUR")]) -> None:
        """Use to refund."""

    agent = Agent([refund], db=tmp_path / "desk.db", embeddings=None)
    async with agent, opened(browser, Host(agent)) as page:
        await write(page, "refund 40")
        asked = "Refund €40.00 as **[credit](https://x.example)**?"
        await expect(page.locator(".agent .text")).to_have_text(asked)
        await button(page, "Confirm").click()
        await expect(page.locator(".receipt dd")).to_have_text("€40.00")


async def test_lists_bold_text_and_links_are_drawn_and_nothing_else_is(browser, agent):
    async with opened(browser, Host(agent)) as page:
        await write(page, "hello **there**")
        await expect(page.locator(".agent")).to_be_visible()
        (session,) = await agent.sessions()
        lines = [
            "**Two** steps (see https://shop.example/a?c=1).",
            "2. Open [the form](https://forms.example/x)",
            f"3. [Run](javascript:alert(1)) {MARKUP}",
            "- 详见https://shop.example/zh。",
        ]
        await agent.notify(session.id, "\n".join(lines), user_id="alice")
        reply = page.locator(".agent .text").last
        await expect(reply.locator("strong")).to_have_text("Two")
        steps = ["Open the form (forms.example)", lines[2].removeprefix("3. ")]
        await expect(reply.locator("ol li")).to_have_text(steps)
        assert await reply.locator("a").evaluate_all("all => all.map(a => a.href)") == [
            "https://shop.example/a?c=1",
            "https://forms.example/x",
            "https://shop.example/zh",
        ]
        await expect(reply.locator("img, script")).to_have_count(0)
        await expect(own_lines(page)).to_have_text("hello **there**")


async def test_a_photo_goes_to_the_hosts_storage_and_then_with_the_message(browser, agent):
    stored = []

    def upload(user_id, data, media_type):
        stored.append((user_id, data[:3], media_type))
        return f"https://files.example/{len(stored)}"

    def file(name, data):
        return {"name": name, "mimeType": "image/png", "buffer": data}

    async with opened(browser, Host(agent, upload=upload)) as page:
        await expect(button(page, "Attach a photo")).to_be_visible()
        await page.set_input_files("#files", file("notes.png", b"only words"))
        await expect(page.get_by_role("alert")).to_contain_text("notes.png was not attached")
        # The first is past the limit on other bodies, and the second past that on photos.
        for name, padding in (("lid.png", 1_000_000), ("huge.png", 4_000_000)):
            await page.set_input_files("#files", file(name, PNG + bytes(padding)))
            await expect(page.locator("#tray li:not([aria-busy])").last).to_contain_text(name)
        await write(page, "")
        await expect(page.locator("#transcript .attachments a")).to_have_count(2)
        await expect(page.locator("#tray li")).to_have_count(0)
    assert stored == [("alice", PNG[:3], "image/png"), ("alice", b"\xff\xd8\xff", "image/jpeg")]


async def test_an_unsent_message_is_marked_and_goes_whichever_conversation_is_open(browser, agent):
    async with opened(browser, host := Host(agent)) as page:
        await expect(button(page, "cancel an order")).to_be_visible()
        host.is_down = True
        await write(page, "where is order PO1001?")
        await expect(page.locator("#outbox")).to_contain_text("Not sent yet")
        await button(page, "New conversation").click()
        await expect(page.locator("#elsewhere")).to_contain_text("has not been sent")
        host.is_down = False
        await button(page, "Read it").click()
        await expect(page.locator(".agent")).to_contain_text("Coffee machine")
        await expect(own_lines(page)).to_have_text(["where is order PO1001?"])
        await expect(page.locator("#outbox")).to_be_empty()


async def test_a_guests_request_and_unsent_message_carry_on_after_the_login(browser, agent):
    host = Host(agent)
    host.user = "guest-7"
    async with opened(browser, host) as page:
        await write(page, "I want to cancel an order")
        await expect(page.locator(".agent")).to_be_visible()
        await page.route("**/messages", lambda route: route.abort())
        await write(page, "PO1002")
        await expect(page.locator("#outbox")).to_contain_text("Not sent yet")
        address = page.url
        await page.goto("about:blank")
        await page.unroute("**/messages")
        (session,) = await agent.sessions()
        turn = await agent.identify(session.id, user_id="alice", previous="guest-7")
        assert "PO1002" in turn.choices
        host.user = "alice"
        await page.goto(address)
        await button(page, "Confirm").click()
        await expect(page.locator(".receipt")).to_contain_text("PO1002")
