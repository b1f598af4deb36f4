"""The commands that chat in a terminal."""

import secrets
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from surefoot.demo.shop import DEFAULT_CUSTOMER


def chat_options(command: Callable[..., Any]) -> Callable[..., Any]:
    for option in (
        click.option("--steps", is_flag=True, help="Show each step as it happens."),
        click.option("--json", "as_json", is_flag=True, help="Print one Turn a line, as JSON."),
        click.option("--user", default=DEFAULT_CUSTOMER, show_default=True, help="Who is writing."),
        click.option(
            "--session",
            default=lambda: f"chat-{secrets.token_hex(3)}",
            help="The session to start or resume.  [default: a new one]",
        ),
    ):
        command = option(command)
    return command


@click.command()
@click.option(
    "--db",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The SQLite file for the shop and its sessions.  [default: a temporary one]",
)
@chat_options
def demo(db: Path | None, session: str, user: str, as_json: bool, steps: bool) -> None:
    """Chat with an after-sales desk, in English or Chinese. No model or key is needed.

    Each line of standard input is one message.
    """
    from surefoot.cli.conversation import Conversation
    from surefoot.demo.desk import build_agent

    with ExitStack() as stack:
        db = db or Path(stack.enter_context(TemporaryDirectory())) / "demo.db"
        conversation = Conversation(session, user, as_json=as_json, steps=steps)
        hint = "Try: where is my order? · I want 500 in compensation · 上个月的订单地址填错了"
        conversation.hold(build_agent(db, on_step=conversation.show_step), hint)
