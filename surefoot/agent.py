"""The facade. Each call becomes an event, which a worker leases, runs and commits."""

import copy
import os
from collections.abc import AsyncGenerator, Callable, Collection, Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

from langchain_core.embeddings import Embeddings
from langchain_core.language_models import BaseChatModel
from langchain_core.runnables import Runnable, RunnableConfig
from opentelemetry.metrics import MeterProvider
from opentelemetry.trace import TracerProvider

from surefoot.checkpoints import arrivals, completions, evidence, inbox, ledger, retention, sessions
from surefoot.checkpoints.connect import connect
from surefoot.checkpoints.journal import Step
from surefoot.checkpoints.ledger import WriteRecord
from surefoot.checkpoints.report import Report, report
from surefoot.checkpoints.sessions import Message, Session
from surefoot.checkpoints.tallies import SessionOutcome
from surefoot.dialogue.reading.models import ModelReader
from surefoot.dialogue.reading.tiers import SmallTalkReader
from surefoot.errors import DefinitionError, SurefootError, UnknownSession
from surefoot.execution.services import Services
from surefoot.execution.text_rules import HostRule
from surefoot.graph.builder import Graph
from surefoot.graph.host import passed_on
from surefoot.graph.view import GraphView
from surefoot.grounding.rule import Grounded
from surefoot.jsonable import digest
from surefoot.llm.client import Models, Prices
from surefoot.policies.limits import Limits
from surefoot.replay.drift import Drift, drift
from surefoot.replay.fork import Fork, fork
from surefoot.replay.recording import Recording
from surefoot.replay.replay import Replay, replay
from surefoot.runtime import casework, upkeep
from surefoot.runtime.arguments import (
    check_functions,
    checked_attachments,
    checked_context,
    checked_count,
    checked_flag,
    checked_id,
    checked_place,
    checked_text,
    load_languages,
    optional_id,
)
from surefoot.runtime.blocking import Blocking, blocking, blocking_stream
from surefoot.runtime.casework import CaseFile
from surefoot.runtime.node import as_node
from surefoot.runtime.searches import checked_page, checked_time, inbox_filters, session_filters
from surefoot.runtime.understand import understand
from surefoot.runtime.upkeep import Swept
from surefoot.runtime.warm_up import warm_up
from surefoot.runtime.worker import Worker
from surefoot.state import (
    AgentState,
    Attachment,
    CaseKind,
    Event,
    EventKind,
    Outcome,
    Pending,
    Reading,
    Turn,
)
from surefoot.telemetry import Telemetry
from surefoot.text.phrasebook import Phrasebook
from surefoot.text.templates import Text
from surefoot.tools.definition import Tool
from surefoot.tools.hooks import Caller
from surefoot.tools.registry import register
from surefoot.tools.results import to_json

if TYPE_CHECKING:
    from surefoot.local.plugin import LocalReading


class Agent:
    """A customer-service agent over some tools. docs/reference.md describes each argument.

    It keeps no session in memory, so any process with the same `db` can serve any session.
    """

    def __init__(
        self,
        tools: Iterable[Tool[..., Any]],
        *,
        db: str | os.PathLike[str],
        name: str | None = None,
        model: BaseChatModel | None = None,
        instructions: str | None = None,
        understanding: Callable[[str, AgentState], Any] | None = None,
        deps: Callable[[str], Any] | None = None,
        limits: Limits = Limits(),  # noqa: B008  (frozen)
        light_model: BaseChatModel | None = None,
        fallback_model: BaseChatModel | None = None,
        prices: Prices | None = None,
        embeddings: Embeddings | Literal["default"] | None = "default",
        languages: Sequence[str | Path] = ("en", "zh"),
        wording: Mapping[str, Text] | None = None,
        time_zone: str | None = None,
        locale: str | None = None,
        strict_replies: bool = False,
        strict_consent: bool = False,
        confirm_together: bool = False,
        rules: Sequence[Callable[..., Any]] = (),
        message_rules: Sequence[Callable[..., Any]] = (),
        reply_rules: Sequence[Callable[..., Any]] = (),
        on_escalation: Callable[[Pending], Any] | None = None,
        tracer_provider: TracerProvider | None = None,
        meter_provider: MeterProvider | None = None,
        capture_content: bool | None = None,
    ) -> None:
        check_functions(understanding=understanding, deps=deps, on_escalation=on_escalation)
        if not isinstance(limits, Limits):
            raise DefinitionError(f"limits must be a Limits, not {limits!r}")
        if limits.max_session_cost and not prices:
            raise DefinitionError("Limits.max_session_cost needs prices={model: (input, output)}")
        if fallback_model is not None and model is None and light_model is None:
            raise DefinitionError("fallback_model stands in for model or light_model: give one")
        registry, packs = register(tools, rules), load_languages(languages)
        telemetry = Telemetry(tracer_provider, meter_provider, capture_content)
        models = {
            "strong_model": model,
            "light_model": light_model,
            "fallback_model": fallback_model,
        }
        self._local = local = cache(partial(_local_reading, registry, packs, embeddings))
        has_examples = any(contract.examples for contract in registry.values())
        # A mistake in a pack of the host's own has to show at once.
        if has_examples or any(pack not in ("en", "zh") for pack in languages):
            local()
        services = Services(
            tools=registry,
            limits=limits,
            caller=Caller(deps),
            languages=packs,
            phrasebook=Phrasebook(packs, wording or {}),
            reader=ModelReader if understanding else local() if has_examples else SmallTalkReader,
            answer_reader=lambda state, run: local()(state, run),
            classify=lambda text: local().intents.read(text, limits.min_confidence),
            message_rules=HostRule.each_of("message_rule", message_rules),
            reply_rules=[Grounded(packs), *HostRule.each_of("reply_rule", reply_rules)],
            understanding=understanding,
            models=Models(models, prices or {}, limits, telemetry),
            instructions=instructions,
            strict_replies=strict_replies,
            strict_consent=strict_consent,
            confirm_together=confirm_together,
            telemetry=telemetry,
            **checked_place(time_zone, locale, DefinitionError),
        )
        if limits.max_session_cost:
            services.models.require_prices()
        self._limits, self._embeddings = limits, embeddings
        self._db = connect(db, optional_id("name", name))
        self._worker = Worker(services, self._db, on_escalation)

    # The customer

    async def send(
        self,
        session: str,
        text: str,
        *,
        user_id: str,
        message_id: str | None = None,
        pending_id: str | None = None,
        context: Mapping[str, Any] | None = None,
        attachments: Sequence[str | Mapping[str, str] | Attachment] = (),
        time_zone: str | None = None,
        locale: str | None = None,
        config: RunnableConfig | None = None,
    ) -> Turn:
        """One customer message. A repeated `message_id` returns the first `Turn`.

        A typed yes applies only to `pending_id`: by default, the question that stands now.
        `context` is what the host knows, such as the page in view. `attachments` are links.
        `time_zone` and `locale` say where the customer is, and hold for the rest of the session.
        The callbacks in `config` see each node, model call and tool.
        """
        key, shown = optional_id("message_id", message_id), optional_id("pending_id", pending_id)
        text = checked_text(text, self._worker.services)
        known = {
            **checked_place(time_zone, locale, SurefootError),
            "context": checked_context(context, self._limits),
            "attachments": checked_attachments(attachments, self._limits),
        }
        return await self._from_customer(
            session, user_id, config, "message", key, text=text, pending_id=shown, **known
        )

    async def confirm(
        self, session: str, pending_id: str, *, user_id: str, config: RunnableConfig | None = None
    ) -> Turn:
        """The customer's yes, by button. Repeating it returns the first `Turn`."""
        key = checked_id("pending_id", pending_id)
        return await self._from_customer(session, user_id, config, "confirm", key, pending_id=key)

    async def decline(
        self, session: str, pending_id: str, *, user_id: str, config: RunnableConfig | None = None
    ) -> Turn:
        """The customer's no, by button. It also withdraws a review, and leaves a handoff."""
        key = checked_id("pending_id", pending_id)
        return await self._from_customer(session, user_id, config, "decline", key, pending_id=key)

    async def messages(
        self, session: str, *, user_id: str, after: int | None = None
    ) -> list[Message]:
        """The transcript, with staff replies and review outcomes. `after` is a message's `id`."""
        user_id, after = checked_id("user_id", user_id), checked_count("after", after or 0, 0)
        return await self._db.run(sessions.messages, checked_id("session", session), user_id, after)

    def follow(
        self, session: str, *, user_id: str, after: int | None = None
    ) -> AsyncGenerator[Message | str, None]:
        """New messages as they come, from any worker, and between them the name of the step.

        The session need not exist yet. It never ends by itself.
        """
        user_id, after = checked_id("user_id", user_id), checked_count("after", after or 0, 0)
        return self._worker.followers.follow(checked_id("session", session), user_id, after)

    # The host's own systems

    async def notify(
        self, session: str, text: str, *, user_id: str, message_id: str | None = None
    ) -> Turn:
        """Write to a customer, in a new session if need be. A `message_id` is told only once."""
        key = optional_id("message_id", message_id)
        text = checked_text(text, self._worker.services)
        return await self._from_customer(session, user_id, None, "notify", key, text=text)

    async def identify(self, session: str, *, user_id: str, previous: str) -> Turn:
        """The guest `previous` has logged in. A standing confirmation is asked again."""
        user_id, previous = checked_id("user_id", user_id), checked_id("previous", previous)
        event = Event.new(
            "identify", digest([previous, user_id]), user_id=user_id, previous=previous
        )
        return await self._worker.submit(checked_id("session", session), previous, event)

    async def complete(
        self, reference: str, *, ok: bool, message: Text | None = None
    ) -> Turn | None:
        """End the write that returned `Accepted(reference)`. Repeating it is harmless.

        Returns `None` if no session waits on that reference yet. The news is kept until one does.
        """
        reference, ok = checked_id("reference", reference), checked_flag("ok", ok)
        for text in message.values() if isinstance(message, Mapping) else [message or ""]:
            checked_text(text, self._worker.services)
        await self._db.run(completions.record, reference, ok, to_json(message or ""))
        return await self._worker.pass_on(reference)

    # Staff

    async def inbox(
        self,
        limit: int = 50,
        after: str | Pending | None = None,
        *,
        queue: str | None = None,
        user_id: str | None = None,
        kind: CaseKind | None = None,
        owner: str | None = None,
        search: str | None = None,
        language: str | None = None,
    ) -> list[Pending]:
        """What waits for staff, oldest first. `after` is the last `Pending` seen, or its id.

        An empty `queue` or `owner` finds the cases that have none. `language` is the reader's.
        """
        start = after.id if isinstance(after, Pending) else after and checked_id("after", after)
        filters = inbox_filters(queue, user_id, kind, owner, search)
        found = await self._db.run(
            inbox.page, filters, checked_count("limit", limit, 1), start or ""
        )
        wording = casework.wording_for(self._worker.services, language)
        return [casework.reworded(case, wording) for case in found] if language else found

    async def case(self, pending_id: str, *, language: str | None = None) -> CaseFile:
        """One case, open or closed: why it waits or how it ended, and its customer's record."""
        pending_id = checked_id("pending_id", pending_id)
        return await casework.case_file(self._worker, pending_id, language)

    async def claim(
        self, session: str, pending_id: str, *, by: str, force: bool = False
    ) -> Pending:
        """Take a case, so that nobody else can answer it. `force` takes it from a colleague."""
        ids = _case_ids(session, pending_id, by)
        return await self._db.run(inbox.claim, *ids, checked_flag("force", force))

    async def release(self, session: str, pending_id: str, *, by: str) -> Pending:
        """Give a claimed case back to its queue."""
        return await self._db.run(inbox.release, *_case_ids(session, pending_id, by))

    async def mark_read(self, session: str, pending_id: str, *, by: str) -> Pending:
        """Clear a case's `unread` mark until its customer writes again."""
        return await self._db.run(inbox.mark_read, *_case_ids(session, pending_id, by))

    async def review(
        self,
        session: str,
        pending_id: str,
        *,
        approve: bool,
        by: str,
        args: Mapping[str, Any] | None = None,
        reason: str | None = None,
    ) -> Turn:
        """Approval waives the review codes shown, for those arguments. The rules run again.

        With `args` it approves changed terms, which the customer must confirm. They read `reason`.
        """
        session, pending_id, by = _case_ids(session, pending_id, by)
        if args and not (checked_flag("approve", approve) and isinstance(args, Mapping)):
            raise SurefootError("args must be a mapping of changed arguments, with approve=True")
        terms = await casework.new_terms(self._worker, session, pending_id, args) if args else None
        key = f"{pending_id}:{checked_flag('approve', approve)}:{digest([by, terms])}"
        text = checked_text(reason or "", self._worker.services).strip()
        return await self._from_staff(
            session,
            by,
            "review",
            key,
            pending_id=pending_id,
            verdict=approve,
            args=terms,
            text=text,
        )

    async def settle(self, session: str, pending_id: str, *, happened: bool, by: str) -> Turn:
        """Say whether a write of unknown outcome took place."""
        session, pending_id, by = _case_ids(session, pending_id, by)
        key = f"{pending_id}:{checked_flag('happened', happened)}:{digest(by)}"
        if write := await self._db.run(retention.forgotten_write, session, pending_id):
            outcome = Outcome(status="ok" if happened else "refused")
            await self._db.run(retention.settle_forgotten, write, outcome, by)
            return Turn(session_id=session, status="done", text="")
        return await self._from_staff(
            session, by, "settle", key, pending_id=pending_id, verdict=happened
        )

    async def reply(
        self,
        session: str,
        text: str,
        *,
        by: str,
        message_id: str | None = None,
        expects_answer: bool | None = None,
    ) -> Turn:
        """Write to the customer as staff. The text goes into the transcript.

        `expects_answer` leaves their next message to staff. By default, a question does that.
        """
        key = optional_id("message_id", message_id)
        asks = None if expects_answer is None else checked_flag("expects_answer", expects_answer)
        text = checked_text(text, self._worker.services)
        return await self._from_staff(session, by, "reply", key, text=text, expects_answer=asks)

    async def hand_back(self, session: str, *, by: str, pending_id: str | None = None) -> Turn:
        """End a handoff, so that the agent answers again. With `pending_id`, only that one."""
        key = None if pending_id is None else digest(_case_ids(session, pending_id, by))
        return await self._from_staff(session, by, "hand_back", key, pending_id=pending_id)

    async def transcript(self, session: str, *, after: int | None = None) -> list[Message]:
        """Any session's messages as staff see them: with colleagues' names and decisions."""
        after = checked_count("after", after or 0, 0)
        return await self._db.run(sessions.messages, checked_id("session", session), None, after)

    async def writes(
        self,
        *,
        user_id: str | None = None,
        since: datetime | timedelta | None = None,
        limit: int | None = None,
        offset: int = 0,
        language: str | None = None,
    ) -> list[WriteRecord]:
        """The ledger, newest first: each write with its state, and who approved or settled it."""
        user_id = optional_id("user_id", user_id)
        page = checked_page(2**31 - 1 if limit is None else limit, offset)
        found = await self._db.run(ledger.writes, user_id, checked_time("since", since), *page)
        return casework.summarised(found, casework.wording_for(self._worker.services, language))

    async def report(self, since: datetime | timedelta | None = None) -> Report:
        """A manager's figures. `since` is a moment, or a length of time back from now."""
        return await self._db.run(report, checked_time("since", since))

    # Looking inside

    async def sessions(
        self,
        limit: int = 50,
        *,
        user_id: str | None = None,
        search: str | None = None,
        since: datetime | timedelta | None = None,
        until: datetime | timedelta | None = None,
        tool: str | None = None,
        outcome: SessionOutcome | None = None,
        reason: str | None = None,
        offset: int = 0,
    ) -> list[Session]:
        """The latest sessions, newest first.

        `search` matches parts of the session's id, the user's id and the first message.
        """
        filters = session_filters(user_id, search, since, until, tool, outcome, reason)
        return await self._db.run(sessions.recent, filters, *checked_page(limit, offset))

    async def state(self, session: str) -> AgentState:
        """The session's state as it stands."""
        return await self._db.run(sessions.state, checked_id("session", session))

    async def history(self, session: str) -> list[Step]:
        """The session's journal: every step, oldest first."""
        return (await self._recording(session)).steps

    def watch(self, watcher: Callable[[str, Step], None]) -> None:
        """Call `watcher(session, step)` after each step in this process, before it is committed."""
        check_functions(watcher=watcher)
        self._worker.watchers.append(watcher)

    async def replay(
        self, session: str, *, from_step: int = 1, fresh_rules: bool | Collection[str] = False
    ) -> Replay:
        """Run today's code over the recorded inputs. `.diverged` is the first step that differs.

        `fresh_rules` runs all rules, or those named, against today's backend.
        """
        recording = await self._recording(session)
        return await replay(recording, from_step, fresh_rules)

    async def fork(
        self,
        session: str,
        at_step: int,
        *,
        text: str | None = None,
        slots: Mapping[str, Any] | None = None,
        model: BaseChatModel | None = None,
    ) -> Fork:
        """What would have happened with another message, slot value or model. No tool is called."""
        recording = await self._recording(session)
        if text is not None:
            text = await self._worker.sealer.masked(checked_text(text, self._worker.services))
        return await fork(recording, at_step, text, slots or {}, model)

    async def drift(self, session: str, *, model: BaseChatModel | None = None) -> list[Drift]:
        """Ask a live model each recorded prompt, and set its answer beside the recorded one."""
        return await drift(await self._recording(session), model)

    async def audit(self, session: str) -> list[str]:
        """Check the session's chain of evidence. Each line names an edited or missing record."""
        return await self._db.run(evidence.audit, checked_id("session", session))

    async def understand(self, text: str) -> Reading:
        """How a first message would be read. Nothing is stored, and no tool is called."""
        text = await self._worker.sealer.masked(checked_text(text, self._worker.services))
        return await understand(self._worker.services, text)

    @property
    def graph(self) -> Graph:
        """The compiled graph, to draw and read, as with `get_state_history`. It refuses to run."""
        return GraphView.of(self._worker.machine.graph)

    # Upkeep

    async def sweep(self) -> Swept:
        """Finish abandoned turns, expire old pauses and repeat failed `on_escalation` calls."""
        return await upkeep.sweep(self._worker)

    async def forget(self, session: str) -> None:
        """Delete a session, but for the bare ledger rows that limits and unsettled writes need."""
        if not await upkeep.forget(self._worker, [checked_id("session", session)]):
            raise UnknownSession(f"there is no session {session!r}")

    async def forget_user(self, user_id: str) -> int:
        """Forget each of a user's sessions, and return how many there were."""
        found = await self.sessions(2**31 - 1, user_id=checked_id("user_id", user_id))
        return await upkeep.forget(self._worker, [session.id for session in found])

    async def purge(
        self, older_than: timedelta, *, ledger_older_than: timedelta | None = None
    ) -> int:
        """Forget the sessions that have been idle this long with nothing waiting; return how many.

        Their bare ledger rows go only with `ledger_older_than`: make it outlast every limit.
        """
        return await upkeep.purge(self._worker, older_than, ledger_older_than)

    # Hosting

    def as_node(self, messages_key: str = "messages") -> Runnable[Any, dict[str, Any]]:
        """A node for the host's own LangGraph graph. A question becomes the host's interrupt."""
        return as_node(self, lambda id: self._db.run(arrivals.message_ids, id), messages_key)

    @property
    def limits(self) -> Limits:
        """The bounds that the agent was built with."""
        return self._limits

    @property
    def embeddings(self) -> Embeddings | Literal["default"] | None:
        """The encoder that the agent was built with."""
        return self._embeddings

    @property
    def worker(self) -> Worker:
        """What runs the turns. It is for Surefoot's own evaluation, and may change."""
        return self._worker

    def with_worker(self, worker: Worker) -> Self:
        """A copy whose turns another worker runs, on that worker's store."""
        other = copy.copy(self)
        other._worker, other._db = worker, worker.db
        return other

    @property
    def sync(self) -> "SyncAgent":
        """The same calls, blocking, for threaded code."""
        return SyncAgent(self)

    async def close(self) -> None:
        """Wait for running turns, and close the connections. The agent can be used again."""
        await self._worker.drain()
        await self._db.run(lambda db: db.close())

    async def __aenter__(self) -> Self:
        # A wrong URL fails here, and not at the first message.
        await self._db.run(lambda db: db.now())
        services = self._worker.services
        if services.intents and services.understanding is None:
            # The default encoder's download has a deadline of its own.
            intents = self._local().intents
            await warm_up(services, intents.prepare, is_bounded=intents.is_hosts_own)
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.close()

    async def _recording(self, session: str) -> Recording:
        return await Recording.load(self._worker, checked_id("session", session))

    async def _from_customer(
        self,
        session: str,
        user_id: str,
        config: RunnableConfig | None,
        kind: EventKind,
        key: str | None,
        **fields: Any,
    ) -> Turn:
        session, user_id = checked_id("session", session), checked_id("user_id", user_id)
        event = Event.new(kind, key, **fields)
        return await self._worker.submit(session, user_id, event, passed_on(config))

    async def _from_staff(
        self, session: str, by: str, kind: EventKind, key: str | None, **fields: Any
    ) -> Turn:
        event = Event.new(kind, key, by=checked_id("by", by), **fields)
        return await self._worker.submit(checked_id("session", session), None, event)


def _local_reading(*settings: Any) -> "LocalReading":
    """It is large, and an agent whose model reads for it may never need it."""
    from surefoot.local.plugin import LocalReading

    return LocalReading(*settings)


def _case_ids(session: str, pending_id: str, by: str) -> tuple[str, str, str]:
    return (
        checked_id("session", session),
        checked_id("pending_id", pending_id),
        checked_id("by", by),
    )


class SyncAgent(Blocking):
    """`agent.sync`: each async method of `Agent`, blocking, with the same signature."""

    send = blocking(Agent.send)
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
    mark_read = blocking(Agent.mark_read)
    review = blocking(Agent.review)
    settle = blocking(Agent.settle)
    reply = blocking(Agent.reply)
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
