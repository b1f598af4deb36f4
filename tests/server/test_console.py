"""The console in headless Chromium, against a real `surefoot demo --web`."""

import re
import shutil
from types import SimpleNamespace

import pytest
import pytest_asyncio
from playwright.async_api import async_playwright, expect

from benchmarks.staff.crowd import FIGURES, JOURNALS, multiply
from surefoot.demo.desk import build_agent
from surefoot.graph.transitions import TRANSITIONS
from surefoot.testing import ScriptedModel, call
from tests.dialogue.polyglot import Polyglot
from tests.server.live import TOKEN, serving
from tests.shop import Chat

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
def shop_file(tmp_path_factory):
    return tmp_path_factory.mktemp("console") / "shop.db"


@pytest.fixture(scope="module")
def origin(shop_file):
    with serving("demo", "--web", f"--db={shop_file}", cwd=shop_file.parent) as origin:
        yield origin


@pytest_asyncio.fixture(loop_scope="module")
async def desk(origin, shop_file):
    """An agent on the server's store, to set a scene with."""
    async with build_agent(shop_file, embeddings=None) as agent:
        yield agent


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

    def staff(name="kim", **options):
        return tab(f"staff?as={name}#token={TOKEN}", **options)

    site = SimpleNamespace(tab=tab, staff=staff, allowed_error=None)
    yield site
    for context in contexts.values():
        await context.close()
    assert [e for e in errors if not (site.allowed_error and site.allowed_error in e)] == []
    assert [url for url in requests if not url.startswith(f"{origin}/")] == []


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


async def write(chat, text):
    await chat.locator("textarea").last.fill(text)
    await chat.keyboard.press("Enter")


async def open_case(site, text, name="kim"):
    staff = await site.staff(name)
    await staff.get_by_label("Search cases").fill(text)
    await expect(staff.locator(".cases a")).to_have_count(1)
    await staff.locator(".cases a").click()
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

    staff = await open_case(site, "PO1001 500")
    assert TOKEN not in staff.url
    await expect(staff.locator(".call dd")).to_have_text(["PO1001", "500"])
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
    await expect(staff.locator(".step", has_text="approved").first).to_contain_text("kim")
    await staff.get_by_role("heading", name="Turn 1").click()
    await expect(staff.locator(".node.taken", has_text="ask_user")).to_have_count(1)
    await expect(staff.locator(".node.idle", has_text="execute")).to_have_count(1)

    await button(paying, "Replay from here").click()
    await expect(paying).to_contain_text("No difference")
    planning = staff.locator(".body > .steps > .step", has_text="plan → safety_check").first
    await planning.locator("summary").click()
    await button(planning, "Fork here").click()
    await planning.get_by_label("slot values").fill("amount 40")
    await button(planning, "Run the fork").click()
    await expect(planning).to_contain_text("must be a JSON object")
    await planning.get_by_label("slot values").fill('{"amount": 40}')
    await button(planning, "Run the fork").click()
    await expect(planning.locator(".forked .agent").first).to_contain_text("Pay you 40")
    await expect(planning.locator(".doubts")).to_contain_text("compensate was never sent like this")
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
    staff = await open_case(site, "script")
    for part in (".cases a:has-text('Handoff')", ".case h2", ".case .customer"):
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
    await staff.get_by_role("heading", name="Turn 1").click()
    await staff.locator(".turn").first.locator(".step > summary").first.click()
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
    await button(await open_case(site, "赔偿600"), "Reject").click()
    await expect(chat.locator(".message.agent")).to_have_count(3)
    await expect(chat.locator(".message.customer")).to_have_count(2)
    await expect(chat.locator(".receipt")).to_have_count(0)


async def test_two_colleagues_on_one_review(site, desk):
    site.allowed_error = "409"
    await Chat(desk, "both", "bob").say("I want 777 in compensation for PO2002", "yes")
    kim, lee = [await open_case(site, "PO2002 777", name) for name in ("kim", "lee")]
    await button(kim, "Take it").click()
    await expect(lee.locator(".owner")).to_contain_text("kim has this case")
    await expect(button(lee, "Approve")).to_be_disabled()
    await button(kim, "Release").click()
    await expect(button(lee, "Approve")).to_be_enabled()

    async def let_kim_be_first(route):
        await button(kim, "Approve").click()
        await expect(kim.locator(".ending")).to_contain_text("I have paid you 777")
        await route.continue_()

    await lee.route("**/review?*", let_kim_be_first)
    await button(lee, "Approve").click()
    await expect(lee.locator(".deciding + [role=alert]")).to_contain_text(
        "nothing was changed. Approved by kim"
    )
    await lee.reload()
    await expect(lee.locator(".ending")).to_contain_text("Approved by kim")
    await expect(lee.locator(".decided")).to_contain_text("Approved by kim")
    await lee.get_by_role("link", name="Writes").click()
    await expect(lee.locator("tr", has_text="amount: 777")).to_contain_text(["Approved by kim"])


async def test_the_first_reply_takes_a_handoff_and_the_customer_can_leave_it(site):
    site.allowed_error = "409"
    chat = await site.tab("?as=bob")
    await write(chat, "I want to talk to a human about my backpack")
    kim, lee = [await open_case(site, "backpack", name) for name in ("kim", "lee")]
    await write(kim, "Kim here.")
    await expect(chat.locator(".message.staff")).to_contain_text("Kim here.")
    await write(lee, "Lee here.")
    await expect(lee.locator(".talk form > [role=alert]")).to_have_text("kim has this case.")
    await expect(lee.locator(".talk textarea")).to_have_value("Lee here.")
    await button(chat, "Back to the assistant").click()
    await expect(kim.locator(".ending")).to_contain_text("Withdrawn by the customer")
    await expect(chat.locator(".message.staff, .offer.waiting")).to_have_count(1)


async def test_lowered_terms_go_back_to_the_customer_who_confirms_them(site):
    site.allowed_error = "400"
    chat = await site.tab("?as=chen", locale="zh-CN")
    await write(chat, "订单PO3002，我要赔偿388元")
    await button(chat, "确认").click()
    staff = await open_case(site, "PO3002 388")
    await expect(staff.locator(".why")).to_contain_text("needs a colleague's approval")
    await button(staff, "Change terms").click()
    await staff.get_by_label("amount").fill("-1")
    await button(staff, "Offer these terms").click()
    await expect(staff.locator(".sheet")).to_contain_text("The amount must be more than 0.")
    await staff.get_by_label("amount").fill("150")
    await staff.get_by_label("Reason").fill("只是划痕。")
    await button(staff, "Offer these terms").click()
    await expect(chat.locator(".message.agent").last).to_contain_text(
        re.compile("只是划痕。.*150", re.S)
    )
    await expect(chat.locator(".receipt")).to_have_count(0)
    await button(chat, "确认").click()
    await expect(chat.locator(".receipt")).to_contain_text(re.compile("申请赔偿.*金额150"))
    await expect(staff.locator(".ending")).to_contain_text("Approved on other terms by kim")
    await expect(staff.locator(".history .entries").first).to_contain_text("Approved by kim")


async def test_no_confirmation_is_offered_under_a_staff_message(site, desk):
    chat = await site.tab("?as=bob")
    await write(chat, "cancel order PO2001")
    await expect(button(chat, "Confirm")).to_be_visible()
    (session,) = await desk.sessions(1, user_id="bob")
    await desk.reply(session.id, "Would you keep it for 20% off?", by="kim")
    await expect(chat.locator(".message.staff")).to_be_visible()
    await expect(button(chat, "Confirm")).to_have_count(0)
    await write(chat, "yes please")
    await expect(chat.locator(".offer.waiting")).to_be_visible()
    await expect(button(chat, "Confirm")).to_have_count(0)
    await desk.hand_back(session.id, by="kim")
    await button(chat, "Decline").click()
    await expect(chat.locator(".message.agent").last).to_contain_text("left that as it is")


async def test_the_customer_loses_neither_a_message_nor_a_conversation(site):
    site.allowed_error = "ERR_FAILED"
    chat = await site.tab()
    await chat.route("**/messages", lambda route: route.abort(), times=1)
    await write(chat, "I want to talk to a human about my desk")
    await expect(button(chat, "Try again")).to_be_visible()
    await chat.locator("textarea").fill("It wobb")
    await chat.reload()
    await expect(chat.locator(".offer.waiting")).to_be_visible()
    await expect(chat.locator(".message.customer")).to_have_count(1)
    await expect(chat.locator("textarea")).to_have_value("It wobb")

    await button(chat, "New conversation").click()
    await expect(chat.get_by_role("dialog")).to_contain_text("about my desk")
    await button(chat, "Start a new one").click()
    await expect(chat.locator(".message")).to_have_count(0)
    await button(chat, "History").click()
    await chat.get_by_role("button", name="about my desk").click()
    await expect(chat.locator(".message.customer")).to_contain_text("about my desk")


async def test_a_conversation_follows_a_login_and_is_shown_to_nobody_else(site, desk):
    site.allowed_error = "404"  # The guest's page loses its stream at the login.
    chat = await site.tab("?as=bob")
    await write(chat, "hello")
    await expect(chat.locator(".message.agent")).to_be_visible()
    (session,) = await desk.sessions(1, user_id="bob")
    await desk.identify(session.id, user_id="chen", previous="bob")
    await chat.get_by_label("Acting as").select_option("chen")
    await chat.wait_for_url("**as=chen")
    await expect(chat.locator(".message.customer")).to_contain_text("hello")
    await chat.get_by_label("Acting as").select_option("alice")
    await chat.wait_for_url("**as=alice")
    await write(chat, "thanks")
    await expect(chat.locator(".message.customer .text")).to_have_text(["thanks"])


async def test_notices_reach_the_customer_and_attachments_reach_staff(site, desk):
    await desk.notify("notice", "Your laptop has been repaired.", user_id="chen")
    chat = await site.tab("?as=chen")
    await button(chat, "Read it").click()
    await expect(chat.locator(".message.agent")).to_contain_text("has been repaired")
    await desk.notify("notice", "It is on its way.", user_id="chen")
    await expect(chat.locator(".message.agent").last).to_contain_text("on its way")

    photo = {"url": "https://files.example/lid.jpg", "name": MARKUP}
    await desk.send(
        "notice", "I want to talk to a human about the lid", user_id="chen", attachments=[photo]
    )
    staff = await open_case(site, "chen lid")
    await expect(staff.get_by_role("log")).to_contain_text("has been repaired")
    for part in (".about", ".talk"):
        link = staff.locator(part).get_by_role("link", name=MARKUP)
        await expect(link).to_have_attribute("href", photo["url"])


async def test_a_refusal_is_found_among_300_sessions_and_explained(site, desk):
    await Chat(desk, "needle", "alice").say("hello", "cancel order PO1003", *["thanks"] * 4)
    await Chat(desk, "hay", "hay").say("what is your return policy?")
    await multiply(desk, "hay", 300, FIGURES)
    await Chat(desk, "straw", "straw").say("hello")
    staff = await site.staff()
    await staff.get_by_role("link", name="Sessions").click()
    await expect(staff.locator("tbody tr")).to_have_count(50)
    await expect(staff.locator("tbody")).not_to_contain_text("needle")
    await staff.get_by_role("link", name="Next").click()
    await expect(staff.locator("tbody")).not_to_contain_text("straw")
    await staff.get_by_label("Outcome").select_option("Refused")
    await staff.get_by_label("Tool").select_option("cancel an order")
    await expect(staff.locator("tbody tr")).to_contain_text([re.compile("hello.*already shipped")])
    await staff.locator("tbody a").click()

    await expect(staff.locator(".turn[open] h2")).to_have_text(["Turn 2", "Turn 6"])
    await expect(staff.locator(".step.bad")).to_contain_text("Refused · not_shipped")
    await staff.locator(".flags a").click()
    await staff.reload()
    await expect(staff.locator(".objection")).to_be_in_viewport()
    before = staff.locator(".path:text-is('request.intent') + .before")
    await expect(before).to_have_text('"cancel_order"')
    await staff.get_by_label("Rules in a replay").select_option("with not_shipped run afresh")
    async with staff.expect_request("**/replay?*") as asked:
        await button(staff, "Replay").click()
    assert (await asked.value).post_data_json["fresh_rules"] == ["not_shipped"]
    await expect(staff.locator(".tools")).to_contain_text("No difference")
    for _ in range(2):
        await staff.go_back()
    await expect(staff.get_by_label("Outcome")).to_have_value("refused")

    await staff.get_by_role("link", name="Report").click()
    await expect(staff.get_by_role("link", name="Finished with no person: 3")).to_be_visible()
    await staff.get_by_role("link", name="already shipped").click()
    await expect(staff.locator("tbody tr")).to_contain_text(["needle"])


async def test_a_blocked_reply_stands_out_and_its_prompt_reads_as_a_conversation(site, shop_file):
    lie = f"I have refunded 99 {MARKUP}"
    model = ScriptedModel([lie, lie])
    async with build_agent(shop_file, embeddings=None, model=model) as agent:
        await Chat(agent, "lied", "alice").say("zzz qqq")
    staff = await site.staff()
    await staff.get_by_role("link", name="Sessions").click()
    await staff.get_by_label("Search messages").fill("zzz")
    await expect(staff.locator("tbody tr")).to_have_count(1)
    await staff.locator("tbody a").click()
    await staff.locator(".step.bad", has_text="Reply blocked").click()
    await expect(staff.locator(".line.user")).to_contain_text(["zzz qqq"])
    await expect(staff.locator(".line.answer")).to_contain_text(lie)


async def test_a_case_is_found_among_2000_and_the_list_keeps_its_place(site, desk):
    await Chat(desk, "caller", "caller").say("I want to talk to a human")
    await multiply(desk, "caller", 2000, FIGURES | JOURNALS)
    last = Chat(desk, "last", "bob")
    case = (await last.say("I want to talk to a human about my monitor")).pending
    await last.say(*(f"Line {number}" for number in range(20)))
    staff = await site.staff()
    await expect(staff.locator(".queue [role=status]")).to_have_text(re.compile(r"2,0\d\d waiting"))
    await staff.get_by_role("link", name="Next").click()
    await expect(staff.get_by_role("link", name="Previous")).to_be_visible()
    await expect(staff.locator(".cases a").first).to_contain_text(re.compile(r"caller-\d\d"))

    row = staff.locator(".cases a").nth(30)
    await row.scroll_into_view_if_needed()
    place, customer = await row.bounding_box(), await row.locator("strong").inner_text()
    await row.dblclick(delay=150)
    await expect(staff.locator(".about dd").first).to_have_text(customer)
    await expect(row).not_to_contain_class("unread")
    assert await row.bounding_box() == place

    await staff.get_by_label("Kind").select_option("Handoff")
    await staff.get_by_label("Owner").select_option("Unclaimed")
    await staff.get_by_label("Search cases").fill("BOB monit")
    await expect(staff.locator(".cases a.unread")).to_contain_text(["about my monitor"])

    await staff.goto(f"{staff.url.partition('#')[0]}#inbox={case.id}")
    await staff.reload()
    await expect(staff.locator(".talk").get_by_text("Line 19")).to_be_in_viewport()
    await expect(staff.locator(".why")).to_have_text("The customer asked for a person.")


async def test_the_reviewers_objection_is_shown_with_its_step(site, shop_file):
    reviewer = ScriptedModel([], lambda kind, subject: f"It is too late. {MARKUP}")
    options = {"instructions": "Cancel on the day.", "reviewer": reviewer, "embeddings": None}
    async with build_agent(shop_file, **options) as agent:
        await Chat(agent, "objected", "alice").say("cancel order PO1002")
    staff = await site.staff()
    await staff.get_by_role("link", name="Sessions").click()
    await staff.locator("tbody a[href*=objected]").click()
    await expect(staff.locator(".step.bad")).to_contain_text("The reviewer objects · write")
    await staff.locator(".flags a").click()
    await expect(staff.locator(".objection")).to_contain_text(f"It is too late. {MARKUP}")


async def test_an_arabic_session_is_laid_out_from_the_right_with_its_own_buttons(site, shop_file):
    ask = "أريد تعويضاً عن الطلب PO2001"
    model = ScriptedModel([call("compensate", order_id="PO2001", amount="777")])
    options = {"model": model, "reviewer": Polyglot({ask: "ar"}), "embeddings": None}
    async with build_agent(shop_file, **options) as agent:
        await agent.send("arabic", ask, user_id="bob")
    chat = await site.tab("?as=bob")
    await chat.wait_for_function("() => localStorage.getItem('surefoot.session:/console/')")
    await chat.evaluate("localStorage.setItem('surefoot.session:/console/', 'arabic')")
    await chat.reload()
    await expect(button(chat, "⟦ar Confirm⟧")).to_be_visible()
    await expect(chat.locator("#transcript")).to_have_css("direction", "rtl")
    await button(chat, "⟦ar Confirm⟧").click()
    await expect(button(chat, "⟦ar Withdraw request⟧")).to_be_visible()
    await expect(chat.locator(".message.customer").last).to_contain_text("⟦ar Confirm⟧")
    sheet = (await open_case(site, "PO2001")).locator(".sheet")
    await expect(sheet).to_contain_text("Arabic")
    await expect(sheet.locator("h2")).to_contain_text("ask for compensation (order: PO2001")
    await button(chat, "⟦ar Withdraw request⟧").click()
    await expect(chat.locator(".offer.waiting")).to_have_count(0)


async def test_staff_take_over_and_send_an_edited_suggestion(site, desk):
    chat = await site.tab()
    await write(chat, "hello, beside")
    await expect(chat.locator(".message.agent")).to_have_count(1)
    (session,) = await desk.sessions(search="hello, beside")
    staff = await site.staff()
    await expect(staff.get_by_label("Search cases")).to_be_visible()
    await staff.evaluate("id => location.hash = `#sessions=${id}`", session.id)
    await button(staff, "Take over the conversation").click()
    await expect(staff.get_by_role("log")).to_contain_text("Taken over by kim")

    await write(chat, "I want 20 in compensation for PO1002")
    box = staff.get_by_label("Reply to the customer")
    await expect(staff.get_by_role("log")).to_contain_text("20 in compensation")
    suggestion = await desk.suggest(session.id)
    await expect(box).to_have_value(suggestion.text)
    await expect(chat.locator(".waiting")).to_be_visible()
    await expect(chat.locator(".waiting button")).to_have_count(0)
    await box.fill(edited := f"Kim here. {suggestion.text}")
    await button(staff, "Suggest a reply").click()
    await expect(staff.locator(".suggested q")).to_have_text(suggestion.text)
    await expect(box).to_have_value(edited)
    await button(staff, "Send").click()
    await expect(chat.locator(".message.staff")).to_contain_text(edited)
    await expect(chat.locator(".message.agent")).to_have_count(1)
    await button(staff, "Hand back").click()
    await expect(chat.locator(".message.agent").last).to_contain_text("back with the assistant")
    assert [write for write in await desk.writes() if write.session_id == session.id] == []


async def test_staff_switch_a_tool_off_and_on_again(site):
    staff, chat = await site.staff(), await site.tab()
    await staff.get_by_role("link", name="Tools").click()
    row = staff.get_by_role("row").filter(has=staff.get_by_text("compensate", exact=True))
    await row.get_by_label("What customers are told").fill(MARKUP)
    await button(row, "Switch off").click()
    await expect(row).to_contain_text("Switched off · kim")
    await write(chat, "I want compensation")
    await expect(chat.locator(".message.agent")).to_contain_text(MARKUP)
    await button(row, "Switch on").click()
    await expect(staff.locator(".moves li")).to_have_count(2)
    await write(chat, "I want compensation")
    await expect(chat.get_by_role("button", name="Coffee machine")).to_be_visible()
    assert not await staff.evaluate("window.ran")
