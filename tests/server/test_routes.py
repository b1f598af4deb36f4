"""The router inside a host's app."""

from pathlib import Path

import httpx
import pytest
from fastapi import FastAPI

from examples.hosting.fastapi_app import create_app
from surefoot import DefinitionError, Limits
from surefoot.server import router


def client(app, who=None):
    cookies = {"login": f"cookie-of-{who}"} if who else None
    return httpx.AsyncClient(
        transport=httpx.ASGITransport(app), base_url="http://host/help", cookies=cookies
    )


@pytest.fixture
def app(agent):
    return create_app(agent)


@pytest.mark.parametrize("given", [{}, {"customer": str}, {"staff": str}])
def test_the_router_is_not_built_without_both_logins(agent, given):
    with pytest.raises(DefinitionError, match="customer= and staff="):
        router(agent, **given)


async def test_a_refund_goes_from_customer_to_staff_and_back(app, shop):
    alice, kim = client(app, "alice"), client(app, "kim")
    message = {"text": "refund 500 on PO1001", "message_id": "m1"}
    asked = (await alice.post("/sessions/s/messages", json=message)).json()
    assert (await alice.post("/sessions/s/messages", json=message)).json() == asked
    held = await alice.post("/sessions/s/confirm", json={"pending_id": asked["pending"]["id"]})
    assert held.json()["pending"]["brief"] is None
    (case,) = (await kim.get("/staff/inbox")).json()
    await kim.post("/staff/sessions/s/review", json={"pending_id": case["id"], "approve": True})
    await kim.post("/staff/sessions/s/reply", json={"text": "Sorry for the trouble."})
    news = (await alice.get("/sessions/s/messages", params={"after": 4})).json()
    assert [(m["role"], len(m["receipts"])) for m in news] == [("agent", 1), ("staff", 0)]
    assert len(shop.refunds) == 1
    assert (await kim.get("/staff/sessions/s/timeline")).json()["steps"][0]["node"] == "perceive"


async def test_a_customer_lists_only_their_own_conversations(app, agent):
    for user in ("alice", "bob"):
        await agent.send(f"of-{user}", "let me talk to a person", user_id=user)
    (own,) = (await client(app, "alice").get("/sessions", params={"user_id": "bob"})).json()
    assert (own["id"], own["waits_for_staff"], "outcome" in own) == ("of-alice", True, False)


async def test_a_colleagues_claim_is_a_conflict_that_names_them(app, agent):
    case = {
        "pending_id": (await agent.send("s", "let me talk to a person", user_id="u")).pending.id
    }
    await agent.claim("s", case["pending_id"], by="lee")
    kim = client(app, "kim")
    refused = await kim.post("/staff/sessions/s/hand-back", json=case)
    assert (refused.status_code, refused.json()["detail"][:15]) == (409, "lee has claimed")
    assert (await kim.post("/staff/sessions/s/claim", json=case | {"force": True})).is_success
    assert (await kim.post("/staff/sessions/s/hand-back", json=case)).is_success
    assert (await kim.get(f"/staff/cases/{case['pending_id']}")).json()["ending"]["by"] == "kim"


async def test_the_consoles_own_routes_need_the_same_logins(agent):
    app = FastAPI()
    routes = router(agent, customer=lambda: None, staff=lambda: None, console=True)
    app.include_router(routes, prefix="/help")
    paths = ["customer/me", "sessions/s/waiting", "staff/me", "staff/inbox"]
    answers = [await client(app).get(f"/console/{path}") for path in paths]
    assert [answer.status_code for answer in answers] == [401, 401, 403, 403]


async def test_a_body_that_is_too_large_is_refused_even_where_none_is_read(app):
    alice, kim = client(app, "alice"), client(app, "kim")
    await alice.post("/sessions/s/messages", json={"text": "let me talk to a person"})
    assert (await kim.post("/staff/sessions/s/hand-back", json="x" * 300_000)).status_code == 413
    assert (await kim.post("/staff/sessions/s/hand-back", json={})).status_code == 200


def test_the_manual_has_every_route(app):
    manual = (Path(__file__).parents[2] / "docs/hosting.md").read_text(encoding="utf-8")
    for path, methods in app.openapi()["paths"].items():
        for method in methods:
            assert f"`{method.upper()} {path.removeprefix('/help')}`" in manual


async def test_every_route_needs_a_login_and_every_staff_route_needs_staff(app):
    paths = app.openapi()["paths"]
    assert len(paths) >= 12
    for path, methods in paths.items():
        url = path.removeprefix("/help").replace("{session}", "s")
        for method in methods:
            assert (await client(app).request(method, url, json={})).status_code == 401, path
            if "/staff/" in path:
                assert (await client(app, "alice").request(method, url, json={})).status_code == 403


def test_openapi_describes_every_route_and_asks_for_no_identity_in_a_body(app):
    spec = app.openapi()
    for operation in (o for methods in spec["paths"].values() for o in methods.values()):
        assert operation["description"]
        responses = operation["responses"]
        assert {"404", "409", "422", "503"} <= responses.keys()
        answers = [] if "202" in responses else responses["200"]["content"].values()
        assert all(any(answer.values()) for answer in answers)
        if body := operation.get("requestBody"):
            name = body["content"]["application/json"]["schema"]["$ref"].rpartition("/")[2]
            assert not {"user_id", "by"} & spec["components"]["schemas"][name]["properties"].keys()


@pytest.mark.parametrize("nobody", [None, False, True, "", {"id": 1}])
async def test_a_login_that_gives_no_id_lets_nobody_in(agent, nobody):
    app = FastAPI()
    app.include_router(router(agent, customer=lambda: nobody, staff=lambda: nobody), prefix="/help")
    assert (await client(app).post("/sessions/s/messages", json={"text": "hi"})).status_code == 401
    assert (await client(app).get("/staff/inbox")).status_code == 403


async def test_errors_have_fitting_statuses(build, shop):
    alice = client(create_app(build(shop.tools(), limits=Limits(messages_per_minute=1))), "alice")
    await alice.post("/sessions/s/messages", json={"text": "hello"})
    for path, body, status in [
        ("/sessions/nope/confirm", {"pending_id": "p"}, 404),
        ("/sessions/s/confirm", {"pending_id": "p"}, 409),
        ("/sessions/s/confirm", {"pending_id": "\x00"}, 400),
        ("/sessions/s/messages", {"text": "x" * 20_001}, 413),
        ("/sessions/s/messages", {"text": "hi", "user_id": "bob"}, 422),
        ("/sessions/s/messages", {"text": "again"}, 429),
    ]:
        assert (await alice.post(path, json=body)).status_code == status
