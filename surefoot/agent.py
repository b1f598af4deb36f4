"""The facade. Each call becomes an event, which a worker leases, runs and commits."""

import copy
import os
from collections.abc import AsyncGenerator, Callable, Collection, Iterable, Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from langchain_core.embeddings import Embeddings
from langchain_core.language_models import BaseChatModel
from langchain_core.runnables import Runnable, RunnableConfig
from opentelemetry.metrics import MeterProvider
from opentelemetry.trace import TracerProvider
from pydantic import InstanceOf

from surefoot.checkpoints import arrivals, evidence, ledger, sessions, switches
from surefoot.checkpoints.connect import connect
from surefoot.checkpoints.journal import Step
from surefoot.checkpoints.ledger import WriteRecord
from surefoot.checkpoints.outbox import HookName
from surefoot.checkpoints.sessions import Message, Session
from surefoot.checkpoints.switches import Switch
from surefoot.dialogue.reading.models import ModelReader
from surefoot.dialogue.reading.tiers import SmallTalkReader
from surefoot.errors import DefinitionError, SurefootError, UnknownSession
from surefoot.execution.services import Services
from surefoot.execution.text_rules import HostRule
from surefoot.graph.builder import Graph
from surefoot.graph.machine import passed_on
from surefoot.grounding.questions import only_asks
from surefoot.grounding.rule import Grounded
from surefoot.jsonable import digest
from surefoot.llm.client import Models, Prices
from surefoot.policies.limits import Limits
from surefoot.review.reviewer import ModelReviewer
from surefoot.review.rule import Reviewed
from surefoot.runtime.arguments import (
    FUNCTION,
    Age,
    Count,
    FailureFilter,
    Filter,
    Flag,
    Id,
    KindFilter,
    MustBe,
    Offset,
    OutcomeFilter,
    StateFilter,
    When,
    check_place,
    checked,
    clean_text,
    language_code,
    load_languages,
    parse_attachments,
    plain_context,
)
from surefoot.runtime.backlog import Backlog
from surefoot.runtime.blocking import Blocking, blocking, blocking_stream
from surefoot.runtime.deliveries import Channel
from surefoot.runtime.worker import Worker
from surefoot.state import AgentState, Attachment, Event, Outcome, Pending, Post, Reading, Turn
from surefoot.telemetry import Telemetry
from surefoot.text.phrasebook import Phrasebook
from surefoot.text.templates import Text
from surefoot.tools.definition import Tool
from surefoot.tools.hooks import Caller
from surefoot.tools.registry import register
from surefoot.tools.results import to_json
from surefoot.tools.verdicts import Condition

# What a customer's turn does not need is imported by the method that uses it.
if TYPE_CHECKING:
    from surefoot.execution.translating import Translator
    from surefoot.local.plugin import LocalReading
    from surefoot.replay.drift import Drift
    from surefoot.replay.fork import Fork
    from surefoot.replay.recording import Recording
    from surefoot.replay.replay import Replay
    from surefoot.runtime.upkeep import Swept
    from surefoot.staff.casework import CaseFile
    from surefoot.staff.report import Report
    from surefoot.staff.suggestions import Suggestion

_LIMITS = MustBe("a Limits, not {value!r}", DefinitionError)


class Agent:
    """A customer-service agent over some tools. docs/reference.md describes each argument.

    It keeps no session in memory, so any process with the same `db` can serve any session.
    """

    @checked
    def __init__(
        self,
        tools: Iterable[Tool[..., Any]],
        *,
        db: str | os.PathLike[str],
        name: Id | None = None,
        model: BaseChatModel | None = None,
        instructions: str | None = None,
        understanding: Annotated[Callable[[str, AgentState], Any], FUNCTION] | None = None,
        deps: Annotated[Callable[[str], Any], FUNCTION] | None = None,
        limits: Annotated[InstanceOf[Limits], _LIMITS] = Limits(),  # noqa: B008  (frozen)
        light_model: BaseChatModel | None = None,
        fallback_model: BaseChatModel | None = None,
        reviewer: BaseChatModel | Literal[False] | None = None,
        prices: Prices | None = None,
        embeddings: Embeddings | Literal["default"] | None = "default",
        languages: Sequence[str | Path] = ("en", "zh"),
        wording: Mapping[str, Text] | None = None,
        time_zone: str | None = None,
        locale: str | None = None,
        strict_replies: bool = False,
        strict_consent: bool = False,
        confirm_together: bool | None = None,
        start_with_staff: Flag = False,
        rules: Sequence[Callable[..., Any] | Condition] = (),
        message_rules: Sequence[Callable[..., Any] | Condition] = (),
        reply_rules: Sequence[Callable[..., Any] | Condition] = (),
        on_escalation: Annotated[Callable[[Pending], Any], FUNCTION] | None = None,
        on_message: Annotated[Callable[[str, Message], Any], FUNCTION] | None = None,
        on_case_closed: Annotated[Callable[[Pending], Any], FUNCTION] | None = None,
        media: Annotated[Callable[[Attachment], Any], FUNCTION] | None = None,
        tracer_provider: TracerProvider | None = None,
        meter_provider: MeterProvider | None = None,
        capture_content: bool | None = None,
    ) -> None:
        check_place(time_zone, locale, DefinitionError)
        if limits.max_session_cost and not prices:
            raise DefinitionError("Limits.max_session_cost needs prices={model: (input, output)}")
        if fallback_model is not None and model is None and light_model is None:
            raise DefinitionError("fallback_model stands in for model or light_model: give one")
        registry = register(tools, rules)
        telemetry = Telemetry(tracer_provider, meter_provider, capture_content)
        reviewer = (model or light_model) if reviewer is None else reviewer
        default_language, worded, packs = load_languages(languages, has_reviewer=bool(reviewer))
        on_messages = HostRule.each_of("message_rule", message_rules)
        on_replies = HostRule.each_of("reply_rule", reply_rules)
        of_tools = [condition for tool in registry.values() for condition in tool.conditions]
        if not reviewer and _conditions([*of_tools, *message_rules, *reply_rules]):
            raise DefinitionError(
                "when(...) needs a reviewer: give the agent a model or a reviewer"
            )
        models = {
            "strong_model": model,
            "light_model": light_model,
            "fallback_model": fallback_model,
            "reviewer": reviewer or None,
        }
        self._local = local = cache(partial(_local_reading, registry, packs, embeddings))
        has_examples = any(contract.examples for contract in registry.values())
        # A mistake in a pack of the host's own has to show at once.
        if has_examples or any(not pack.is_built_in for pack in packs):
            local()
        grounded = Grounded(packs)
        services = Services(
            tools=registry,
            limits=limits,
            caller=Caller(deps),
            languages=packs,
            phrasebook=Phrasebook(worded, wording or {}),
            default_language=default_language,
            translator=cache(_translator) if reviewer else None,
            reader=ModelReader if understanding else local() if has_examples else SmallTalkReader,
            answer_reader=lambda state, run: local()(state, run),
            classify=lambda text: local().intents.read(text, limits.min_confidence),
            message_rules=on_messages,
            message_conditions=_conditions(message_rules),
            reply_rules=[grounded, *on_replies, Reviewed(only_asks, _conditions(reply_rules))],
            reviewer=ModelReviewer() if reviewer else None,
            understanding=understanding,
            models=Models(models, prices or {}, limits, telemetry),
            instructions=instructions,
            strict_replies=strict_replies,
            strict_consent=strict_consent,
            confirm_together=confirm_together,
            start_with_staff=start_with_staff,
            telemetry=telemetry,
            time_zone=time_zone,
            locale=locale,
        )
        if limits.max_session_cost:
            services.models.require_prices()
        self._limits, self._embeddings = limits, embeddings
        self._db = connect(db, name)
        self._worker = Worker(services, self._db, on_escalation)
        self._backlog = Backlog(self._worker)
        self.add_channel("host", on_message=on_message, on_case_closed=on_case_closed, media=media)

    # The customer

    @checked
    async def send(
        self,
        session: Id,
        text: str,
        *,
        user_id: Id,
        message_id: Id | None = None,
        pending_id: Id | None = None,
        context: Mapping[str, Any] | None = None,
        attachments: Sequence[str | Mapping[str, str] | Attachment] = (),
        time_zone: str | None = None,
        locale: str | None = None,
        language: str | None = None,
        config: RunnableConfig | None = None,
    ) -> Turn:
        """One customer message. A repeated `message_id` returns the first `Turn`.

        A typed yes applies only to `pending_id`: by default, the question that stands now.
        `context` is what the host knows, such as the page in view. `attachments` are links.
        `time_zone` and `locale` say where the customer is, and hold for the rest of the session.
        `language` is the customer's, where the host knows it.
        The callbacks in `config` see each node, model call and tool.
        """
        event = self._message(
            text, message_id, pending_id, context, attachments, time_zone, locale, language
        )
        return await self._worker.submit(session, user_id, event, passed_on(config))

    @checked
    async def receive(
        self,
        session: Id,
        text: str,
        *,
        user_id: Id,
        message_id: Id | None = None,
        pending_id: Id | None = None,
        context: Mapping[str, Any] | None = None,
        attachments: Sequence[str | Mapping[str, str] | Attachment] = (),
        time_zone: str | None = None,
        locale: str | None = None,
        language: str | None = None,
    ) -> None:
        """Store a customer's message and return. Any worker runs its turn; `on_message` replies.

        Messages within `Limits.burst_wait` seconds of each other are read as one.
        """
        event = self._message(
            text, message_id, pending_id, context, attachments, time_zone, locale, language
        )
        await self._backlog.receive(session, user_id, event)

    @checked
    async def confirm(
        self, session: Id, pending_id: Id, *, user_id: Id, config: RunnableConfig | None = None
    ) -> Turn:
        """The customer's yes, by button. Repeating it returns the first `Turn`."""
        event = Event.new("confirm", pending_id, pending_id=pending_id)
        return await self._worker.submit(session, user_id, event, passed_on(config))

    @checked
    async def decline(
        self, session: Id, pending_id: Id, *, user_id: Id, config: RunnableConfig | None = None
    ) -> Turn:
        """The customer's no, by button. It also withdraws a review, and leaves a handoff."""
        event = Event.new("decline", pending_id, pending_id=pending_id)
        return await self._worker.submit(session, user_id, event, passed_on(config))

    @checked
    async def messages(
        self, session: Id, *, user_id: Id, after: Offset | None = None
    ) -> list[Message]:
        """The transcript, with staff replies and review outcomes. `after` is a message's `id`."""
        return await self._db.run(sessions.messages, session, user_id, after or 0)

    @checked
    def follow(
        self, session: Id, *, user_id: Id, after: Offset | None = None
    ) -> AsyncGenerator[Message | str, None]:
        """New messages as they come, from any worker, and between them the name of the step.

        The session need not exist yet. It never ends by itself.
        """
        return self._worker.followers.follow(session, user_id, after or 0)

    # The host's own systems

    @checked
    async def notify(
        self, session: Id, text: str, *, user_id: Id, message_id: Id | None = None
    ) -> Turn:
        """Write to a customer, in a new session if need be. A `message_id` is sent only once."""
        event = Event.new("notify", message_id, text=clean_text(text, self._limits))
        return await self._worker.submit(session, user_id, event, passed_on(None))

    @checked
    async def identify(self, session: Id, *, user_id: Id, previous: Id) -> Turn:
        """The guest `previous` has logged in. A standing confirmation is asked again."""
        event = Event.new(
            "identify", digest([previous, user_id]), user_id=user_id, previous=previous
        )
        return await self._worker.submit(session, previous, event)

    @checked
    async def complete(
        self, reference: Id, *, ok: Flag, message: Text | None = None
    ) -> Turn | None:
        """End the write that returned `Accepted(reference)`. Repeating it is harmless.

        Returns `None` if no session waits on that reference yet. The result is stored for it.
        """
        from surefoot.checkpoints import completions
        from surefoot.runtime.late_results import pass_on

        for text in message.values() if isinstance(message, Mapping) else [message or ""]:
            clean_text(text, self._limits)
        await self._db.run(completions.record, reference, ok, to_json(message or ""))
        return await pass_on(self._db, self._worker.submit, reference)

    # Staff

    @checked
    async def inbox(
        self,
        limit: Count = 50,
        after: Filter | Pending | None = None,
        *,
        queue: Filter | None = None,
        user_id: Id | None = None,
        kind: KindFilter | None = None,
        owner: Filter | None = None,
        search: Filter | None = None,
        language: str | None = None,
    ) -> list[Pending]:
        """What waits for staff, oldest first. `after` is the last `Pending` seen, or its id.

        An empty `queue` or `owner` finds the cases that have none. `language` is the reader's.
        """
        from surefoot.staff import casework, inbox
        from surefoot.staff.search import Search

        start = after.id if isinstance(after, Pending) else after or ""
        where = inbox.matching(queue, user_id, kind, owner)
        words = Search(search, self._worker.services)
        found = await self._db.run(inbox.page, where, words, limit, start)
        wording = casework.wording_for(self._worker.services, language)
        reword = casework.reworded if language else casework.readable
        return [reword(case, wording) for case in found]

    @checked
    async def case(self, pending_id: Id, *, language: str | None = None) -> "CaseFile":
        """One case, open or closed: why it waits or how it ended, and its customer's record."""
        from surefoot.staff import casework

        return await casework.case_file(self._worker, pending_id, language)

    @checked
    async def claim(self, session: Id, pending_id: Id, *, by: Id, force: Flag = False) -> Pending:
        """Take a case, so that nobody else can answer it. `force` takes it from a colleague."""
        from surefoot.staff import inbox

        return await self._db.run(inbox.claim, session, pending_id, by, force)

    @checked
    async def release(self, session: Id, pending_id: Id, *, by: Id) -> Pending:
        """Give a claimed case back to its queue."""
        from surefoot.staff import inbox

        return await self._db.run(inbox.release, session, pending_id, by)

    @checked
    async def mark_read(self, session: Id, pending_id: Id, *, by: Id) -> Pending:
        """Clear a case's `unread` mark until its customer writes again."""
        from surefoot.staff import inbox

        return await self._db.run(inbox.mark_read, session, pending_id, by)

    @checked
    async def note(self, session: Id, text: str, *, by: Id) -> Post:
        """Leave a note on a session's cases. Neither the customer nor any model sees it."""
        from surefoot.staff import inbox

        if not (text := await self._worker.sealer.masked(clean_text(text, self._limits))).strip():
            raise SurefootError("a note needs some text")
        return await self._db.run(inbox.add_note, session, text, by)

    @checked
    async def review(
        self,
        session: Id,
        pending_id: Id,
        *,
        approve: Flag,
        by: Id,
        args: Mapping[str, Any] | None = None,
        reason: str | None = None,
        language: str | None = None,
    ) -> Turn:
        """Approval waives the review codes shown, for those arguments. The rules run again.

        With `args` it approves changed terms, which the customer must confirm. They read `reason`.
        The id of an offer that waits takes new `args` too. `language` words an error in them.
        """
        from surefoot.staff import casework

        if args and not (approve and isinstance(args, Mapping)):
            raise SurefootError("args must be a mapping of changed arguments, with approve=True")
        terms = None
        if args:
            terms = await casework.new_terms(self._worker, session, pending_id, args, language)
        key = f"{pending_id}:{approve}:{digest([by, terms])}"
        text = clean_text(reason or "", self._limits).strip()
        event = Event.new(
            "review", key, by=by, pending_id=pending_id, verdict=approve, args=terms, text=text
        )
        return await self._worker.submit(session, None, event)

    @checked
    async def settle(self, session: Id, pending_id: Id, *, happened: Flag, by: Id) -> Turn:
        """Say whether a write of unknown outcome took place."""
        from surefoot.checkpoints import retention

        key = f"{pending_id}:{happened}:{digest(by)}"
        if write := await self._db.run(retention.forgotten_write, session, pending_id):
            outcome = Outcome(status="ok" if happened else "refused")
            await self._db.run(retention.settle_forgotten, write, outcome, by)
            return Turn(session_id=session, status="done", text="")
        event = Event.new("settle", key, by=by, pending_id=pending_id, verdict=happened)
        return await self._worker.submit(session, None, event)

    @checked
    async def reply(
        self,
        session: Id,
        text: str,
        *,
        by: Id,
        message_id: Id | None = None,
        expects_answer: Flag | None = None,
        claim: Flag = True,
    ) -> Turn:
        """Write to the customer as staff. The text goes into the transcript.

        `expects_answer` leaves their next message to staff. By default, a question does that.
        It claims the session's case. With `claim=False` it also ignores a colleague's claim.
        """
        text = clean_text(text, self._limits)
        event = Event.new(
            "reply",
            message_id,
            by=by,
            text=text,
            expects_answer=expects_answer,
            is_relayed=not claim,
        )
        return await self._worker.submit(session, None, event)

    @checked
    async def take_over(self, session: Id, *, by: Id) -> Turn:
        """Silence the agent until `hand_back`, and claim the handoff. Its question is withdrawn."""
        return await self._worker.submit(session, None, Event.new("take_over", by=by))

    @checked
    async def suggest(self, session: Id) -> "Suggestion":
        """What the agent would do now, for staff. Reads run. Nothing is written or sent."""
        from surefoot.staff.suggestions import suggest

        return await self._worker.shielded(suggest(self._worker, session))

    @checked
    async def disable(
        self,
        tool: Id | InstanceOf[Tool[..., Any]],
        *,
        message: Text | None = None,
        by: Id | None = None,
    ) -> Switch:
        """Switch a tool or a procedure off on every worker. Customers who want it get `message`."""
        name = tool if isinstance(tool, str) else tool.name
        return await self._worker.switchboard.switch(name, message or "", by)

    @checked
    async def enable(
        self, tool: Id | InstanceOf[Tool[..., Any]], *, by: Id | None = None
    ) -> Switch:
        """Switch a tool on again."""
        name = tool if isinstance(tool, str) else tool.name
        return await self._worker.switchboard.switch(name, None, by)

    async def switches(self) -> list[Switch]:
        """Who has switched which tool, and when, newest first. A tool's latest entry holds."""
        return await self._db.run(switches.history)

    @checked
    async def hand_back(self, session: Id, *, by: Id, pending_id: Id | None = None) -> Turn:
        """End a handoff, so that the agent answers again. With `pending_id`, only that one."""
        key = None if pending_id is None else digest((session, pending_id, by))
        event = Event.new("hand_back", key, by=by, pending_id=pending_id)
        return await self._worker.submit(session, None, event)

    @checked
    async def transcript(self, session: Id, *, after: Offset | None = None) -> list[Message]:
        """Any session's messages as staff see them: with colleagues' names and decisions."""
        return await self._db.run(sessions.messages, session, None, after or 0)

    @checked
    async def writes(
        self,
        *,
        user_id: Id | None = None,
        since: When | None = None,
        limit: Count | None = None,
        offset: Offset = 0,
        language: str | None = None,
        search: Filter | None = None,
        tool: Filter | None = None,
        state: StateFilter | None = None,
    ) -> list[WriteRecord]:
        """The ledger, newest first: each write with its state, and who approved or settled it."""
        from surefoot.staff import casework, searches
        from surefoot.staff.search import Search

        where = ledger.matching(user_id, searches.moment("since", since), tool, state)
        words = Search(search, self._worker.services)
        found = await self._db.run(searches.writes, where, words, limit or 2**31 - 1, offset)
        return casework.summarised(found, casework.wording_for(self._worker.services, language))

    @checked
    async def report(self, since: When | None = None) -> "Report":
        """A manager's figures. `since` is a moment, or a length of time back from now."""
        from surefoot.staff import report, searches

        start = searches.moment("since", since)
        return await self._db.run(report.report, start, self._worker.services.tools)

    # Looking inside

    @checked
    async def sessions(
        self,
        limit: Count = 50,
        *,
        user_id: Id | None = None,
        search: Filter | None = None,
        since: When | None = None,
        until: When | None = None,
        tool: Filter | None = None,
        outcome: OutcomeFilter | None = None,
        reason: Filter | None = None,
        failure: FailureFilter | None = None,
        offset: Offset = 0,
        figure: Filter | None = None,
    ) -> list[Session]:
        """The latest sessions, newest first.

        `search` finds parts of any message. `figure` lists what `report(since)` counts there.
        """
        from surefoot.staff import report, searches
        from surefoot.staff.search import Search

        counted = report.counted(figure, searches.moment("since", since)) if figure else None
        start = None if figure else since
        where = searches.matching(user_id, start, until, tool, outcome, reason, failure)
        words = Search(search, self._worker.services)
        return await self._db.run(searches.recent, where, words, counted, limit, offset)

    @checked
    async def state(self, session: Id) -> AgentState:
        """The session's state as it stands."""
        return await self._db.run(sessions.state, session)

    @checked
    async def history(self, session: Id) -> list[Step]:
        """The session's journal: every step, oldest first."""
        return (await self._recording(session)).steps

    @checked
    def watch(self, watcher: Annotated[Callable[[str, Step], None], FUNCTION]) -> None:
        """Call `watcher(session, step)` after each step in this process, before it is committed."""
        self._worker.watchers.append(watcher)

    @checked
    async def replay(
        self, session: Id, *, from_step: int = 1, fresh_rules: bool | Collection[str] = False
    ) -> "Replay":
        """Run today's code over the recorded inputs. `.diverged` is the first step that differs.

        `fresh_rules` runs all rules, or those named, against today's backend.
        """
        from surefoot.replay.replay import replay

        return await replay(await self._recording(session), from_step, fresh_rules)

    @checked
    async def fork(
        self,
        session: Id,
        at_step: int,
        *,
        text: str | None = None,
        slots: Mapping[str, Any] | None = None,
        model: BaseChatModel | None = None,
    ) -> "Fork":
        """What would have happened with another message, slot value or model. No tool is called."""
        from surefoot.replay.fork import fork

        recording = await self._recording(session)
        text = None if text is None else clean_text(text, self._limits)
        return await fork(recording, at_step, text, slots or {}, model)

    @checked
    async def drift(self, session: Id, *, model: BaseChatModel | None = None) -> "list[Drift]":
        """Ask a live model each recorded prompt, and set its answer beside the recorded one."""
        from surefoot.replay.drift import drift

        return await drift(await self._recording(session), model)

    @checked
    async def audit(self, session: Id) -> list[str]:
        """Check the session's chain of evidence. Each line names an edited or missing record."""
        return await self._db.run(evidence.audit, session)

    async def understand(self, text: str) -> Reading:
        """How a first message would be read. Nothing is stored, and no tool is called."""
        from surefoot.runtime.understand import understand

        text = await self._worker.sealer.masked(clean_text(text, self._limits))
        return await understand(self._worker.services, text)

    @property
    def graph(self) -> Graph:
        """The compiled graph, to draw and read, as with `get_state_history`. It refuses to run."""
        from surefoot.graph.view import GraphView

        return GraphView.of(self._worker.machine.graph)

    # Upkeep

    async def sweep(self) -> "Swept":
        """Finish abandoned turns, expire old pauses and retry the deliveries that are due."""
        from surefoot.runtime import upkeep

        return await upkeep.sweep(self._worker)

    @checked
    async def forget(self, session: Id) -> None:
        """Delete a session, except for the ledger rows that limits and unsettled writes need."""
        from surefoot.runtime import upkeep

        if not await upkeep.forget(self._worker, [session]):
            raise UnknownSession(f"there is no session {session!r}")

    @checked
    async def forget_user(self, user_id: Id) -> int:
        """Forget each of a user's sessions, and return how many there were."""
        from surefoot.runtime import upkeep

        found = await self.sessions(2**31 - 1, user_id=user_id)
        return await upkeep.forget(self._worker, [session.id for session in found])

    @checked
    async def purge(self, older_than: Age, *, ledger_older_than: Age | None = None) -> int:
        """Forget the sessions that have been idle this long with nothing waiting; return how many.

        Their bare ledger rows go only with `ledger_older_than`: make it outlast every limit.
        """
        from surefoot.runtime import upkeep

        return await upkeep.purge(self._worker, older_than, ledger_older_than)

    # Hosting

    @checked
    def add_channel(
        self,
        name: Id,
        *,
        prefix: Filter = "",
        on_message: Annotated[Callable[[str, Message], Any], FUNCTION] | None = None,
        on_escalation: Annotated[Callable[[Pending], Any], FUNCTION] | None = None,
        on_case_closed: Annotated[Callable[[Pending], Any], FUNCTION] | None = None,
        media: Annotated[Callable[[Attachment], Any], FUNCTION] | None = None,
    ) -> None:
        """Add functions beside the agent's own, for the sessions whose ids begin with `prefix`.

        Deliveries are stored under `name`, so keep it the same on every worker and deploy.
        """
        hooks: dict[HookName, Callable[..., Any] | None] = {
            "on_message": on_message,
            "on_escalation": on_escalation,
            "on_case_closed": on_case_closed,
        }
        self._worker.deliveries.add(Channel(name, prefix, hooks, media))

    def as_node(
        self, messages_key: str = "messages", *, interrupts: bool = True
    ) -> Runnable[Any, dict[str, Any]]:
        """A node for the host's own LangGraph graph. A question becomes the host's interrupt.

        With `interrupts=False` it is a message like any reply, which the next human one answers.
        """
        from surefoot.runtime.node import as_node

        return as_node(
            self, lambda id: self._db.run(arrivals.message_ids, id), messages_key, interrupts
        )

    @property
    def limits(self) -> Limits:
        """The bounds that the agent was built with."""
        return self._limits

    @property
    def sync(self) -> "SyncAgent":
        """The same calls, blocking, for threaded code."""
        return SyncAgent(self)

    async def close(self) -> None:
        """Wait for running turns, and close the connections. The agent can be used again."""
        await self._backlog.drain()
        await self._worker.drain()
        await self._db.run(lambda db: db.close())

    async def __aenter__(self) -> Self:
        # A wrong URL fails here, and not at the first message.
        await self._db.run(lambda db: db.now())
        if self._worker.deliveries.has_any:
            self._backlog.keep_polling()
        services = self._worker.services
        if services.intents and services.understanding is None:
            from surefoot.runtime import upkeep

            # The default encoder's download has a deadline of its own.
            intents = self._local().intents
            await upkeep.warm_up(services, intents.prepare, is_bounded=intents.is_hosts_own)
        for contract in services.tools.values():
            if contract.prepare:
                await contract.prepare()
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.close()

    def _with_worker(self, worker: Worker) -> Self:
        """A copy whose turns another worker runs, on that worker's store."""
        other = copy.copy(self)
        other._worker, other._db, other._backlog = worker, worker.db, Backlog(worker)
        return other

    def _message(
        self,
        text: str,
        message_id: str | None,
        pending_id: str | None,
        context: Any,
        attachments: Any,
        time_zone: str | None,
        locale: str | None,
        language: str | None,
    ) -> Event:
        check_place(time_zone, locale, SurefootError)
        return Event.new(
            "message",
            message_id,
            text=clean_text(text, self._limits),
            pending_id=pending_id,
            context=plain_context(context, self._limits),
            attachments=parse_attachments(attachments, self._limits),
            time_zone=time_zone,
            locale=locale,
            language=language_code(language, self._worker.services.phrasebook.shipped),
        )

    async def _recording(self, session: str) -> "Recording":
        from surefoot.replay.recording import Recording

        return await Recording.load(self._worker, session)


def _conditions(rules: Iterable[Any]) -> list[Condition]:
    return [rule for rule in rules if isinstance(rule, Condition)]


def _translator() -> "Translator":
    from surefoot.translation.translator import ModelTranslator

    return ModelTranslator()


def _local_reading(*settings: Any) -> "LocalReading":
    """The local reader is large, and an agent whose model reads messages may never need it."""
    from surefoot.local.plugin import LocalReading

    return LocalReading(*settings)


class SyncAgent(Blocking):
    """`agent.sync`: each async method of `Agent`, blocking, with the same signature."""

    send = blocking(Agent.send)
    receive = blocking(Agent.receive)
    confirm = blocking(Agent.confirm)
    decline = blocking(Agent.decline)
    messages = blocking(Agent.messages)
    follow = blocking_stream(Agent.follow)
    notify = blocking(Agent.notify)
    identify = blocking(Agent.identify)
    complete = blocking(Agent.complete)
    inbox = blocking(Agent.inbox)
    case = blocking(Agent.case)
    claim = blocking(Agent.claim)
    release = blocking(Agent.release)
    note = blocking(Agent.note)
    mark_read = blocking(Agent.mark_read)
    review = blocking(Agent.review)
    settle = blocking(Agent.settle)
    reply = blocking(Agent.reply)
    take_over = blocking(Agent.take_over)
    suggest = blocking(Agent.suggest)
    disable = blocking(Agent.disable)
    enable = blocking(Agent.enable)
    switches = blocking(Agent.switches)
    hand_back = blocking(Agent.hand_back)
    transcript = blocking(Agent.transcript)
    writes = blocking(Agent.writes)
    report = blocking(Agent.report)
    sessions = blocking(Agent.sessions)
    state = blocking(Agent.state)
    history = blocking(Agent.history)
    replay = blocking(Agent.replay)
    fork = blocking(Agent.fork)
    drift = blocking(Agent.drift)
    audit = blocking(Agent.audit)
    understand = blocking(Agent.understand)
    sweep = blocking(Agent.sweep)
    forget = blocking(Agent.forget)
    forget_user = blocking(Agent.forget_user)
    purge = blocking(Agent.purge)
    close = blocking(Agent.close)
