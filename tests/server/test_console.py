"""The console in headless Chromium, against a real `surefoot demo --web`."""

import re
import shutil
from types import SimpleNamespace

import pytest
import pytest_asyncio
from playwright.async_api import async_playwright, expect

from surefoot.graph.transitions import TRANSITIONS
from tests.server.live import TOKEN, serving

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
]
PATIENCE_MS = 30_000
MARKUP = "<script>window.ran = 1</script><img src=x onerror='window.ran = 1'>"

pytestmark = [
    pytest.mark.skipif(CHROMIUM is None, reason="chromium is not on PATH"),
    pytest.mark.asyncio(loop_scope="module"),
]


@pytest.fixture(scope="module")
def origin(tmp_path_factory):
    with serving("demo", "--web", cwd=tmp_path_factory.mktemp("console")) as origin:
        yield origin


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def browser():
    expect.set_options(timeout=PATIENCE_MS)
    async with async_playwright() as driver:
        browser = await driver.chromium.launch(executable_path=CHROMIUM, args=FLAGS)
        yield browser
        await browser.close()


@pytest_asyncio.fixture(loop_scope="module")
async def site(origin, browser):
    """Opens tabs. Any console error or request elsewhere that a test did not allow fails it."""
    contexts, errors, requests = {}, [], []

    async def tab(path="", locale="en-GB"):
        if locale not in contexts:
            context = contexts[locale] = await browser.new_context(locale=locale)
            context.set_default_timeout(PATIENCE_MS)
            context.on("console", lambda line: line.type == "error" and errors.append(line.text))
            context.on("weberror", lambda error: errors.append(str(error.error)))
            context.on("request", lambda request: requests.append(request.url))
        page = await contexts[locale].new_page()
        await page.goto(f"{origin}/console/{path}")
        return page

    site = SimpleNamespace(tab=tab, staff=lambda: tab(f"staff#token={TOKEN}"), allowed_error=None)
    yield site
    for context in contexts.values():
        await context.close()
    assert [e for e in errors if not (site.allowed_error and site.allowed_error in e)] == []
    assert [url for url in requests if not url.startswith(f"{origin}/")] == []


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


async def write(chat, text):
    await chat.locator("textarea").fill(text)
    await chat.keyboard.press("Enter")


async def open_case(site, text):
    staff = await site.staff()
    await staff.locator(".cases a", has_text=text).click()
    return staff


async def test_an_approval_reaches_the_customer_and_the_timeline_explains_it(site):
    chat = await site.tab()
    await write(chat, "I want 500 in compensation")
    await chat.get_by_role("button", name="Coffee machine").click()
    await expect(button(chat, "Confirm")).to_be_visible()
    await chat.reload()
    await button(chat, "Confirm").click()
    await expect(button(chat, "Withdraw request")).to_be_visible()
    await expect(button(chat, "Confirm")).to_have_count(0)
    await chat.evaluate("window.notReloaded = true")

    staff = await open_case(site, "500")
    assert TOKEN not in staff.url
    await expect(staff.locator(".call dd")).to_have_text(['"PO1001"', '"500"'])
    await expect(staff.get_by_role("log")).to_contain_text("I want 500 in compensation")
    await button(staff, "Approve").click()
    await expect(chat.locator(".receipt")).to_contain_text("500")
    await expect(button(chat, "Withdraw request")).to_have_count(0)
    assert await chat.evaluate("window.notReloaded")

    await staff.get_by_role("link", name="Open the timeline").click()
    paying = staff.locator(".step", has_text="execute → validate")
    await paying.locator("summary").click()
    await expect(paying.locator(".record", has_text="compensate")).to_contain_text('"500"')
    await expect(staff.locator(".node.selected")).to_have_text("execute")
    await expect(staff.locator(".edge")).to_have_count(1 + sum(map(len, TRANSITIONS.values())))
    await button(staff, "Turn 1").click()
    await expect(staff.locator(".node.taken", has_text="ask_user")).to_have_count(1)
    await expect(staff.locator(".node.idle", has_text="execute")).to_have_count(1)

    await button(paying, "Replay from here").click()
    await expect(paying).to_contain_text("No difference")
    planning = staff.locator(".turn > .steps > .step", has_text="plan → safety_check").first
    await planning.locator("summary").click()
    await button(planning, "Fork here").click()
    await planning.get_by_label("slot values").fill("amount 40")
    await button(planning, "Run the fork").click()
    await expect(planning).to_contain_text("must be a JSON object")
    await planning.get_by_label("slot values").fill('{"amount": 40}')
    await button(planning, "Run the fork").click()
    await expect(planning.locator(".rerun .message").first).to_contain_text("Pay you 40")
    await chat.reload()
    await expect(chat.locator(".receipt")).to_have_count(1)


async def test_a_handoff_is_answered_and_handed_back_with_markup_kept_as_text(site):
    async def shows_markup_as_text(page, selector):
        await expect(page.locator(selector).first).to_contain_text(MARKUP)
        assert await page.locator("main script, main img").count() == 0
        assert await page.evaluate("window.ran") is None

    chat = await site.tab()
    await write(chat, f"I want to talk to a human. {MARKUP}")
    await shows_markup_as_text(chat, "#transcript .customer")
    staff = await open_case(site, "Handoff")
    for part in (".cases a:has-text('Handoff')", ".case h2", ".case .facts", ".case .customer"):
        await shows_markup_as_text(staff, part)

    reply = staff.get_by_label("Reply to the customer")
    await reply.fill(f"Hello. {MARKUP}")
    await write(chat, "Is anyone there?")
    await expect(staff.get_by_role("log")).to_contain_text("Is anyone there?")
    await expect(reply).to_have_value(f"Hello. {MARKUP}")
    await expect(reply).to_be_focused()
    await reply.press("Enter")
    await shows_markup_as_text(chat, ".message.staff")

    await button(staff, "Hand back").click()
    await expect(staff.locator(".cases a", has_text="Handoff")).to_have_count(0)
    await write(chat, "Where is order PO1003?")
    await expect(chat.locator(".message.agent").last).to_contain_text("PO1003")

    await staff.get_by_role("link", name="Sessions").click()
    await staff.locator("tbody a").first.click()
    await staff.locator("summary").first.click()
    await shows_markup_as_text(staff, ".turn .customer")
    await shows_markup_as_text(staff, ".inside")


async def test_the_staff_page_shows_nothing_without_the_token(site):
    site.allowed_error = "401"
    chat = await site.tab()
    await write(chat, "hello")
    await expect(chat.locator(".message.agent")).to_be_visible()

    staff = await site.tab("staff#sessions")
    await staff.get_by_label("Staff token").fill("wrong")
    await staff.keyboard.press("Enter")
    await expect(staff.locator("main")).to_contain_text("not accepted")
    assert "alice" not in await staff.content()
    await staff.get_by_label("Staff token").fill(TOKEN)
    await staff.keyboard.press("Enter")
    await expect(staff.locator("tbody")).to_contain_text("alice")


async def test_the_keyboard_alone_confirms_and_withdraws(site):
    chat = await site.tab()
    await expect(chat.locator("textarea")).to_be_focused()
    await chat.keyboard.insert_text("I want 300 in compensation for PO1003")
    await chat.keyboard.press("Enter")
    for name, stops_back in (("Confirm", 2), ("Withdraw request", 1)):
        await expect(button(chat, name)).to_be_visible()
        for _ in range(stops_back):
            await chat.keyboard.press("Shift+Tab")
        await expect(button(chat, name)).to_be_focused()
        await chat.keyboard.press("Enter")
        await expect(chat.locator("textarea")).to_be_focused()
    await expect(chat.locator(".message.agent").last).to_contain_text("withdrawn")

    await button(chat, "New conversation").press("Enter")
    await expect(chat.locator(".message")).to_have_count(0)


async def test_a_review_can_be_withdrawn_for_as_long_as_it_waits(site):
    chat = await site.tab()
    for amount in (310, 320):
        await write(chat, f"I want {amount} in compensation for PO1003")
        await button(chat, "Confirm").click()
        await expect(chat.locator(".offer.waiting").last).to_contain_text(str(amount))
    await write(chat, "Where is order PO1002?")
    await expect(chat.locator(".message.agent").last).to_contain_text("PO1002")
    await chat.reload()
    await expect(button(chat, "Withdraw request")).to_have_count(2)

    await button(chat, "Withdraw request").first.click()
    await expect(chat.locator(".message.agent").last).to_contain_text("310")
    await expect(chat.locator(".offer.waiting")).to_contain_text(["320"])
    await write(chat, "never mind")
    await expect(chat.locator(".message.agent").last).to_contain_text("320")
    await expect(chat.locator("#outbox .message, .offer.waiting")).to_have_count(0)


async def test_a_message_whose_answer_was_lost_is_sent_again_but_heard_once(site):
    site.allowed_error = "ERR_FAILED"
    chat = await site.tab()

    async def lose_the_answer(route):
        await route.fetch()
        await route.abort()

    await chat.route("**/messages", lose_the_answer, times=1)
    await write(chat, "I want 200 in compensation for PO1002")
    await button(chat, "Try again").click()
    await expect(button(chat, "Confirm")).to_be_visible()
    await expect(chat.locator(".message.customer")).to_have_count(1)

    async with chat.expect_request("**/messages") as typed:
        await write(chat, "no")
    assert re.fullmatch(r"[0-9a-f]+", (await typed.value).post_data_json["pending_id"])
    await expect(chat.locator(".message.agent")).to_have_count(2)
    await expect(button(chat, "Confirm")).to_have_count(0)


async def test_a_chinese_browser_gets_chinese_and_its_input_method_keeps_enter(site):
    chat = await site.tab(locale="zh-CN")
    box = chat.get_by_label("消息")
    await box.fill("订单PO1004，我要赔偿600元")
    await box.dispatch_event("keydown", {"key": "Enter", "isComposing": True})
    await expect(box).to_have_value("订单PO1004，我要赔偿600元")
    await box.press("Enter")
    await expect(button(chat, "确认")).to_be_visible()
    await expect(chat.locator(".message.agent")).to_contain_text("赔偿")

    # The second half of a slow double click must not press the button that took this one's place.
    await button(chat, "确认").click()
    await button(chat, "撤回申请").dispatch_event("click", {"detail": 2})
    await button(await open_case(site, "600"), "Reject").click()
    await expect(chat.locator(".message.agent")).to_have_count(3)
    await expect(chat.locator(".message.customer")).to_have_count(2)
    await expect(chat.locator(".receipt")).to_have_count(0)
