"""The staff's pages in headless Chromium: claims, offers, the report, search and drafts."""

# The fixtures come from the console's other tests, and each use of one looks like a redefinition.
# ruff: noqa: F811

import re
from pathlib import Path

from playwright.async_api import expect

from tests.server.test_console import (  # noqa: F401
    browser,
    button,
    desk,
    open_case,
    origin,
    pytestmark,
    shop_file,
    site,
    write,
)
from tests.shop import Chat

PERSON = "I want to talk to a human"


async def reply(staff, text):
    await staff.get_by_label("Reply to the customer").fill(text)
    await staff.keyboard.press("Enter")


async def test_a_claim_covers_replies_and_is_not_lost_by_accident(site, desk):
    site.allowed_error = "409"
    await Chat(desk, "claimed", "bob").say("I want 777 in compensation for PO2002", "yes")
    kim, lee = [await open_case(site, "777", name) for name in ("kim", "lee")]
    await reply(kim, "We will pay.")
    await expect(kim.locator(".owner")).to_contain_text("You have this case")
    await reply(lee, "We won't pay.")
    await expect(lee.locator(".talk form > [role=alert]")).to_have_text("kim has this case.")

    asked = []
    lee.once("dialog", lambda dialog: asked.append(dialog.message) or dialog.dismiss())
    await button(lee, "Take over").click()
    await button(kim, "Release").click()
    assert asked == ["kim is working on this case. Take it from them?"]
    await button(kim, "Take it").dblclick(delay=250)
    await expect(button(kim, "Release")).to_be_enabled()
    assert (await desk.inbox(search="777"))[0].owner == "kim"
    lee.once("dialog", lambda dialog: dialog.accept())
    await button(lee, "Take over").click()
    await expect(kim.locator(".owner")).to_contain_text("lee has this case")


async def test_an_offer_survives_talk_and_a_handoff_and_can_be_made_anew(site, desk):
    site.allowed_error = "400"
    chat = await site.tab("?as=alice")
    await write(chat, "I want 400 in compensation for PO1001")
    await button(chat, "Confirm").click()
    staff = await open_case(site, "PO1001 400")
    await button(staff, "Change terms").click()
    for amount, shown in (("400.00", "the same terms"), ("150", "An offer waits")):
        await staff.get_by_label("amount").fill(amount)
        await button(staff, "Offer these terms").click()
        await expect(staff.locator(".sheet")).to_contain_text(shown)
    await reply(staff, "Please confirm.")
    await expect(chat.locator(".message.staff")).to_be_visible()
    await expect(button(chat, "Confirm")).to_be_visible()

    await write(chat, PERSON)
    await expect(chat.locator(".message.agent").last).to_contain_text("offer still stands")
    await expect(button(chat, "Confirm")).to_be_visible()
    await staff.locator(".cases a", has_text="Handoff").click()
    await expect(staff.locator(".why")).to_contain_text("asked for a person")
    await button(staff, "Offer other terms").click()
    await staff.get_by_label("amount").fill("200")
    await button(staff, "Offer these terms").click()
    await expect(staff.locator(".waiting .summary")).to_contain_text("200")
    await button(staff, "Hand back").click()
    await expect(chat.locator(".message.agent").last).to_contain_text("back with the assistant")
    await write(chat, "yes")
    await expect(chat.locator(".receipt")).to_contain_text("200")

    await reply(staff, "Have a nice day.")
    await expect(chat.locator(".message.staff")).to_have_count(2)
    await write(chat, "thanks, bye")
    await expect(chat.locator(".message").last).to_contain_class("agent")
    assert (await desk.inbox(user_id="alice"), len(await desk.writes(user_id="alice"))) == ([], 1)


async def test_a_row_says_what_is_needed_and_drafts_and_notes_survive_a_reload(site, desk):
    chat = Chat(desk, "trade", "chen")
    case = (
        await chat.say("where is PO3002", "I want 1500 in compensation for PO3002", "yes")
    ).pending
    await desk.review("trade", case.id, approve=True, by="lee")
    await chat.say("Any news from the Österreich office?")
    staff = await site.staff()
    unread = sum(case.unread and case.owner in (None, "kim") for case in await desk.inbox())
    await expect(staff).to_have_title(f"({unread}) Inbox · Surefoot")
    await staff.get_by_label("Search cases").fill("FINANCE österr")
    row = staff.locator(".cases a")
    await expect(row).to_have_text([re.compile(r"Österreich office\?\d+:\d\d.*1 of 2")])
    await row.click()
    await expect(staff.locator(".lookup")).to_contain_text("PO3002")
    await expect(staff).to_have_title(f"({unread - 1}) Inbox · Surefoot".removeprefix("(0) "))
    assert not re.search(r'large_sum|["{]', await staff.locator(".sheet").inner_text())

    await button(staff, "Change terms").click()
    drafts = {
        "Reply to the customer": "We a",
        "Note for": "Rang them",
        "Reason": "So",
        "amount": "9",
    }
    for label, text in drafts.items():
        await staff.get_by_label(label).fill(text)
    await staff.reload()
    for label, text in drafts.items():
        await expect(staff.get_by_label(label)).to_have_value(text)
    await button(staff, "Add note").click()
    await expect(staff.locator(".notes li")).to_contain_text(["Rang themkim"])
    await expect(staff.get_by_label("Note for")).to_have_value("")


async def test_a_figure_opens_what_it_counts_and_the_report_is_exported(site, desk):
    chat = Chat(desk, "twice", "bob")
    for amount in (610, 620):
        turn = await chat.say(f"I want {amount} in compensation for PO2002", "yes")
        await desk.review("twice", turn.pending.id, approve=False, by="mei")
    await chat.say("I want 45.50 in compensation for PO2001", "yes", "Grüße aus KÖLN", PERSON)
    await chat.decline()
    staff = await site.staff()
    await staff.get_by_role("link", name="Report").click()
    await staff.get_by_label("Period").select_option("Last 24 hours")
    await expect(staff.locator("a[href*=since]").first).to_be_visible()
    for figure, shown in [
        (staff.locator("tr", has_text="mei").get_by_role("link", name="2"), "Counted 2 times"),
        (staff.locator(".tile", has_text="Gave up").get_by_role("link", name="1"), "Gave up"),
    ]:
        await figure.click()
        await expect(staff.locator("tbody tr")).to_have_text([re.compile(f"twice.*{shown}")])
        await staff.go_back()
    async with staff.expect_download() as saved:
        await button(staff, "Export CSV").click()
    assert "decisions,mei,rejected,2" in Path(await (await saved.value).path()).read_text(
        "utf-8-sig"
    )

    await staff.locator("section", has_text="Sums paid").get_by_role("link").click()
    await staff.get_by_label("Search messages").fill("grüsse köln")
    await expect(staff.locator("tbody tr")).to_have_text([re.compile("45.5")])
    await staff.get_by_role("link", name="Sessions", exact=True).click()
    await staff.get_by_role("link", name="Show all").click()
    await staff.get_by_label("Search messages").fill("po2001 köln")
    await expect(staff.locator("tbody tr")).to_contain_text(["twice"])


async def test_an_error_names_its_cause(site):
    site.allowed_error = "503"
    staff = await site.staff()
    await staff.route(
        "**/staff/inbox?*", lambda r: r.fulfill(status=503, json={"error": "StoreError"})
    )
    await expect(staff.locator("#connection")).to_have_text("The server can't reach its database.")
