"""The widget in headless Chromium, on a page of another origin."""

from decimal import Decimal

import pytest
from fastapi import FastAPI, Request
from fastapi.responses import HTMLResponse, RedirectResponse
from playwright.async_api import async_playwright, expect

from surefoot import DefinitionError
from surefoot.server import router
from tests.channels.providers import served
from tests.server.test_console import CHROMIUM, FLAGS, PATIENCE_MS, button

TITLE = "Ask <b>Acme</b>"


@pytest.mark.parametrize("widget", ["https://a.example", ["*"], ["https://a.example; script-src"]])
def test_the_widgets_origins_must_be_origins(agent, widget):
    with pytest.raises(DefinitionError, match="list of origins"):
        router(agent, customer=lambda: None, staff=lambda: None, widget=widget)


@pytest.mark.skipif(CHROMIUM is None, reason="chromium is not on PATH")
async def test_one_tag_puts_the_chat_on_a_listed_page_behind_its_login(build, shop):
    agent, desk, site = build(shop.tools(), embeddings=None), FastAPI(), FastAPI()

    def customer(request: Request):
        return {"anns-secret": "ann"}.get(request.cookies.get("login"))

    @desk.get("/enter")
    def enter():
        cookie = "login=anns-secret; Secure; HttpOnly; SameSite=None; Partitioned"
        return RedirectResponse("/help/console/chat", headers={"Set-Cookie": cookie})

    @site.get("/")
    def home(login: str = ""):
        tag = f'<script src="{origin}/help/console/widget.js" data-title="{TITLE}" data-color=gold'
        policy = f"default-src 'none'; script-src {origin}; frame-src {origin}"
        page = f"<!doctype html>{tag} {login and f'data-login={origin}/enter'}></script><h1>Shop"
        return HTMLResponse(page, headers={"Content-Security-Policy": policy})

    async def opened(url):
        await page.goto(url)
        await button(page, TITLE).click()
        return page.frame_locator("iframe")

    expect.set_options(timeout=PATIENCE_MS)
    async with served(desk) as origin, served(site) as same_site, served(site) as unlisted:
        other_site = same_site.replace("127.0.0.1", "localhost")
        routes = router(
            agent, customer=customer, staff=lambda: None, widget=[same_site, other_site]
        )
        desk.include_router(routes, prefix="/help")
        async with async_playwright() as driver:
            browser = await driver.chromium.launch(executable_path=CHROMIUM, args=FLAGS)
            page = await browser.new_page()
            await expect((await opened(same_site)).get_by_text("Please sign in")).to_be_visible()

            await page.context.add_cookies(
                [{"name": "login", "value": "anns-secret", "url": origin}]
            )
            chat = await opened(same_site)
            await chat.get_by_role("textbox").fill("refund 40 on PO1001")
            await button(chat, "Send").click()
            await expect(button(chat, "Confirm")).to_have_css(
                "background-color", "rgb(255, 215, 0)"
            )
            await button(chat, "Confirm").click()
            await expect(chat.get_by_text("I have refunded 40")).to_be_visible()
            assert shop.refunds == [("PO1001", Decimal(40))]
            await page.keyboard.press("Escape")
            await expect(button(page, TITLE)).to_be_focused()
            await expect(button(page, TITLE)).to_have_css("color", "rgb(0, 0, 0)")

            chat = await opened(f"{other_site}/?login=1")
            await chat.get_by_role("textbox").fill("where is my order PO1003")
            await button(chat, "Send").click()
            await expect(chat.get_by_text("is shipped")).to_be_visible()
            await expect(button(chat, "Send")).to_have_css("color", "rgb(0, 0, 0)")

            async with page.expect_console_message(lambda line: "frame-ancestors" in line.text):
                await opened(unlisted)
            staff_page = await page.request.get(f"{origin}/help/console/staff")
            assert "frame-ancestors 'none'" in staff_page.headers["content-security-policy"]
            await browser.close()
