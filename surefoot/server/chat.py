"""The routes that only the chat page uses."""

from functools import cache
from typing import Annotated, Any

from fastapi import APIRouter, Request

from surefoot import Agent, NotYourSession
from surefoot.dialogue.reply import Reply
from surefoot.policies.disclosure import pending_for_customer
from surefoot.server.pages import who_is
from surefoot.staff.casework import wording_for
from surefoot.state.session import TAKEN_OVER
from surefoot.text.locales import direction

_MOST_TOPICS = 6


def add_chat_routes(routes: APIRouter, agent: Agent, customer: Any, *, takes_photos: bool) -> None:
    services = agent._worker.services

    @cache
    def topics(language: str) -> list[str]:
        """The labels of the first tools that a customer could ask for in just those words."""
        wording, has_model = wording_for(services, language), services.models.has("strong_model")
        found = []
        for name, tool in services.tools.items():
            # A search needs no argument, and would look for its own label.
            is_a_search = tool.parameters and not tool.missing({})
            if is_a_search or not (tool.label and tool.is_offered):
                continue
            label = wording.title(name)
            if has_model or [reading.intent for reading in services.classify(label)] == [name]:
                found.append(label)
        return found[:_MOST_TOPICS]

    @routes.get("/console/customer/me", include_in_schema=False)
    async def which_customer(request: Request, name: Annotated[str, customer]) -> dict[str, Any]:
        limits = agent.limits
        photos = {"bytes": limits.max_image_bytes, "count": limits.max_attachments}
        return who_is(request, name) | {"photos": photos if takes_photos else None}

    @routes.get("/console/customer/topics", include_in_schema=False, dependencies=[customer])
    def suggested(language: str | None = None) -> list[str]:
        return topics(wording_for(services, language).language)

    @routes.get("/console/sessions/{session}/waiting", include_in_schema=False)
    async def waiting(session: str, user_id: Annotated[str, customer]) -> dict[str, Any]:
        """What a transcript does not show: open cases, a secret's question, and the language."""
        state = await agent.state(session)
        if state.user_id != user_id:
            raise NotYourSession
        wording = Reply(state, services).wording
        cases = [
            pending_for_customer(services.tools, case.pending).but(
                # With its choices' labels, a call would have brackets within brackets.
                summary=wording.action(call.tool, call.args) if call else case.pending.summary
            )
            for case in state.cases
            for call in [case.call]
        ]
        keys = [key for key in services.phrasebook.texts if key.startswith(("page_", "button_"))]
        offer = state.pending_confirm if state.is_offer_shown else None
        return {
            "cases": cases,
            "offer": offer and pending_for_customer(services.tools, offer),
            "isTakenOver": any(
                c.pending.brief and TAKEN_OVER in c.pending.brief.reasons for c in state.cases
            ),
            "wantsSecret": bool(state.question and state.question.is_secret),
            "direction": direction(state.language),
            "captions": {key.partition("_")[2]: wording(key, action="{action}") for key in keys},
        }
