"""A conversation with an agent, typed or piped."""

import io
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from rich.console import Console

from surefoot import Agent, InputTooLarge, Step, SurefootError, Turn
from surefoot.cli.terminal import print_json, printable

_COMMANDS = "/steps shows each step · /quit leaves · as staff: /approve /reject /back"
_HINTS = {
    "confirm": "yes or no · 确认或不用了",
    "review": "In the staff inbox. Play staff with /approve or /reject.",
    "unknown_outcome": "In the staff inbox.",
    "handoff": "With staff, so the agent is silent. /leave leaves the handoff. As staff, /back.",
}
_plain_console = partial(Console, markup=False, highlight=False, emoji=False, soft_wrap=True)


class TerminalChat:
    def __init__(
        self,
        agent: Agent,
        session: str,
        user: str,
        *,
        as_json: bool,
        steps: bool,
        context: dict[str, str],
    ) -> None:
        self._agent = agent
        self._send = partial(agent.sync.send, session, user_id=user, context=context or None)
        agent.watch(self._show_step)
        self._session, self._user, self._as_json, self._steps = session, user, as_json, steps
        self._is_typed = sys.stdin.isatty()
        for stream, encoding in ((sys.stdin, "utf-8-sig"), (sys.stdout, "utf-8")):
            if isinstance(stream, io.TextIOWrapper) and not stream.isatty():
                stream.reconfigure(encoding=encoding, errors="replace")
        self._out, self._aside = _plain_console(), _plain_console(stderr=True)

    def run(self, hint: str = "") -> None:
        if self._is_typed:
            self._aside.print(f"Session {self._session}, as {self._user}.", style="bold")
            self._aside.print("\n".join(filter(None, [hint, _COMMANDS])), style="dim")
        for line in self._lines():
            if self._is_typed and line.startswith("/"):
                self._command(line)
                continue
            try:
                self._show(self._send(line))
            except InputTooLarge as error:
                if not self._is_typed:
                    raise
                self._note(str(error))

    def _show_step(self, session: str, step: Step) -> None:
        if self._steps:
            calls = "".join(f"  {e.name}({e.input})" for e in step.exchanges if e.kind == "tool")
            why = step.decision
            self._note(f"{step.number:>3} {step.node:<12} → {why.verdict:<12} {why.reason}{calls}")

    def _lines(self) -> Iterator[str]:
        if not self._is_typed:
            yield from filter(None, map(str.strip, sys.stdin))
            return
        with suppress(ImportError):
            import readline  # noqa: F401  (gives `input` line editing)
        with suppress(EOFError, KeyboardInterrupt):
            while (line := input("\nyou › ").strip()) not in ("/quit", "/exit"):
                if line:
                    yield line

    def _command(self, command: str) -> None:
        try:
            if command == "/steps":
                self._steps = not self._steps
                self._note(f"Steps are {'shown' if self._steps else 'hidden'}.")
            elif command == "/back":
                self._show(self._agent.sync.hand_back(self._session, by="terminal"))
            elif command == "/leave" and (case := self._agent.sync.state(self._session).handoff):
                self._show(
                    self._agent.sync.decline(self._session, case.pending.id, user_id=self._user)
                )
            elif command in ("/approve", "/reject"):
                self._review(approve=command == "/approve")
            else:
                self._note(_COMMANDS)
        except SurefootError as error:
            self._note(str(error))

    def _review(self, *, approve: bool) -> None:
        staff, session = self._agent.sync, self._session
        for case in staff.state(session).cases:
            if case.pending.kind == "review":
                self._show(staff.review(session, case.pending.id, approve=approve, by="terminal"))
                return
        self._note("Nothing in this session waits for review.")

    def _show(self, turn: Turn) -> None:
        if self._as_json:
            print_json(turn)
            return
        if turn.text:
            self._out.print(printable(turn.text), style="cyan")
        for receipt in turn.receipts:
            self._note(f"✓ receipt {receipt.id} for {receipt.tool}")
        if turn.pending and self._is_typed:
            self._note(_HINTS[turn.pending.kind])

    def _note(self, text: str) -> None:
        self._aside.print(printable(f"  {text}"), style="dim")
