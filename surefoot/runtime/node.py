"""An agent as one node of the host's own LangGraph graph.

The host's graph runs this node again from the top at every resume. Each call in it has an id that
is the same every time, so a rerun only reads back the turns that already happened.
"""

import logging
from collections.abc import Awaitable, Callable, Coroutine, Generator, Mapping, Sequence
from contextlib import suppress
from contextvars import copy_context
from functools import partial
from itertools import count
from typing import Any, Protocol, TypeAlias

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, convert_to_messages
from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda
from langchain_core.runnables.config import merge_configs
from langgraph.runtime import get_runtime
from langgraph.types import interrupt

from surefoot.checkpoints.arrivals import NOTHING_SEEN
from surefoot.errors import InputTooLarge, StalePending, SurefootError
from surefoot.graph.transitions import TRANSITIONS
from surefoot.runtime.blocking import wait_for
from surefoot.runtime.unread import unread
from surefoot.state import Turn

_FORMS = "resume with the customer's text, True, False, {'confirm': id} or {'decline': id}"
_DOUBLED = "that True may be the last one sent twice: resume with it again, or with {'confirm': id}"

SentIds: TypeAlias = Callable[[str], Awaitable[list[str]]]
"""Gives the id of each message that a session has been sent, oldest first."""


class CustomerCalls(Protocol):
    """The part of `Agent` that the node calls. This layer can't import the class."""

    @property
    def send(self) -> Callable[..., Coroutine[Any, Any, Turn]]: ...
    @property
    def confirm(self) -> Callable[..., Coroutine[Any, Any, Turn]]: ...
    @property
    def decline(self) -> Callable[..., Coroutine[Any, Any, Turn]]: ...


class _Progress(BaseCallbackHandler):
    """Writes the name of each node to the host's `custom` stream."""

    run_inline = True

    def __init__(self) -> None:
        # The writer finds its place in the host's graph from the context that it is called in.
        self._context, self._write = copy_context(), get_runtime().stream_writer

    def on_chain_start(self, serialized: Any, inputs: Any, **about: Any) -> None:
        if about.get("name") in TRANSITIONS:
            self._context.run(self._write, {"surefoot": {"node": about["name"]}})


def as_node(
    agent: CustomerCalls, sent: SentIds, messages_key: str, interrupts: bool
) -> Runnable[Any, dict[str, Any]]:
    """A runnable that sends the host's new human messages, and returns the reply."""

    def update(turn: Turn) -> dict[str, Any]:
        reply = AIMessage(turn.text, response_metadata={"turn": turn.model_dump(mode="json")})
        return {messages_key: [reply]}

    def run(state: Any, config: RunnableConfig) -> dict[str, Any]:
        calls = _calls(agent, sent, state, config, messages_key, interrupts)
        turn = wait_for(next(calls))
        while interrupts and turn.status == "need_user_input":
            turn = wait_for(calls.send(turn))
        return update(turn)

    async def run_async(state: Any, config: RunnableConfig) -> dict[str, Any]:
        calls = _calls(agent, sent, state, config, messages_key, interrupts)
        turn = await next(calls)
        while interrupts and turn.status == "need_user_input":
            turn = await calls.send(turn)
        return update(turn)

    return RunnableLambda(run, afunc=run_async, name="surefoot")


def _calls(
    agent: CustomerCalls,
    sent: SentIds,
    state: Any,
    config: RunnableConfig,
    messages_key: str,
    interrupts: bool,
) -> Generator[Coroutine[Any, Any, Turn], Turn, None]:
    """The calls to make, in order. Each is sent the question that the last one ended with."""
    where = config.get("configurable", {})
    user_id = _first("user_id", where, get_runtime().context, state)
    messages = convert_to_messages(_first(messages_key, state) or [])
    said = any(isinstance(message, HumanMessage) for message in messages)
    if not (where.get("thread_id") and user_id and said):
        raise SurefootError(
            "as_node() needs a thread_id in the config; a user_id in the config, context or state; "
            f"and a human message in the state's {messages_key!r}"
        )
    session, key = str(where["thread_id"]), ""
    config = merge_configs(config, {"callbacks": [_Progress()]})
    send = partial(agent.send, session, user_id=user_id, config=config)

    async def catch_up() -> Turn:
        nonlocal key
        turns, new = [], unread(messages, await sent(session), where["checkpoint_ns"])
        for message in new:
            shown = None if interrupts else _last_pending(messages[: message.at])
            key, shown = message.key, NOTHING_SEEN if message.is_ahead else shown
            try:
                turns.append(await send(message.text, message_id=key, pending_id=shown))
            except InputTooLarge as error:
                # It stays in the host's thread, where it must not block every later message.
                if message is new[-1]:
                    raise
                logging.getLogger("surefoot").warning("as_node() passed over a message: %s", error)
        return _as_one(turns)

    async def answer(asked: Turn, given: Any, message_id: str) -> Turn:
        shown = asked.pending.id if asked.pending else None
        button = {"confirm" if given else "decline": shown} if isinstance(given, bool) else given
        with suppress(StalePending, InputTooLarge):
            if isinstance(given, str):
                return await send(given, message_id=message_id, pending_id=shown or "none")
            if shown and shown in button.values():
                press = agent.confirm if "confirm" in button else agent.decline
                return await press(session, shown, user_id=user_id, config=config)
        # An exception would leave this answer in the host's thread forever, so ask again.
        return await send("", message_id=message_id, pending_id=None)

    turn = yield catch_up()
    has_agreed = False
    for number in count():
        question = turn.model_dump(mode="json")
        given = interrupt(question)
        if given is True and has_agreed and turn.pending:
            # LangGraph gives a resume that was sent twice to the next interrupt.
            given = interrupt({**question, "error": _DOUBLED})
        while not _is_an_answer(given):
            given = interrupt({**question, "error": _FORMS})
        has_agreed = given is True
        turn = yield answer(turn, given, f"{key}:{number}")


def _last_pending(messages: Sequence[BaseMessage]) -> str | None:
    """The id of what the agent last asked in these messages.

    A thread can be forked or edited, so that need not be the question that stands in the session.
    """
    for message in reversed(messages):
        if isinstance(message, AIMessage) and (turn := message.response_metadata.get("turn")):
            return str(turn["pending"]["id"]) if turn["pending"] else "none"
    # A host that keeps only the replies' text can't say which question was seen.
    return None if any(isinstance(message, AIMessage) for message in messages) else "none"


def _as_one(turns: list[Turn]) -> Turn:
    """The last turn, with what the others said and did. Their confirmations no longer stand."""
    *earlier, last = turns
    texts = []
    for turn in earlier:
        asked = turn.pending.summary if turn.pending and turn.pending.kind == "confirm" else ""
        texts.append(turn.text.removesuffix(asked).strip())
    text = "\n".join(filter(None, [*(text for text in texts if text != last.text), last.text]))
    return last.but(text=text, receipts=[receipt for turn in turns for receipt in turn.receipts])


def _is_an_answer(given: Any) -> bool:
    is_button = isinstance(given, Mapping) and list(given) in (["confirm"], ["decline"])
    return is_button or isinstance(given, str | bool)


def _first(name: str, *holders: Any) -> Any:
    found = (h.get(name) if isinstance(h, Mapping) else getattr(h, name, None) for h in holders)
    return next(filter(None, found), None)
