"""The commands that chat in a terminal."""

import secrets
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import click

from surefoot.cli.otlp import export_if_configured
from surefoot.cli.serving import address_options, run_server
from surefoot.cli.target import with_agent
from surefoot.demo.shop import COLLEAGUES, CUSTOMERS, DEFAULT_CUSTOMER

if TYPE_CHECKING:
    from surefoot import Agent

_HINT = "Try: where is my order? · I want 500 in compensation · 上个月的订单地址填错了"


def _pairs(context: click.Context, option: click.Parameter, given: list[str]) -> dict[str, str]:
    if not all("=" in pair for pair in given):
        raise click.BadParameter("must be KEY=VALUE")
    return dict(pair.split("=", 1) for pair in given)


def chat_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options that every command which holds a chat takes."""
    for option in (
        click.option("--steps", is_flag=True, help="Show each step as it happens."),
        click.option("--json", "as_json", is_flag=True, help="Print one Turn a line, as JSON."),
        click.option("--user", default=DEFAULT_CUSTOMER, show_default=True, help="Who is writing."),
        click.option(
            "--context",
            multiple=True,
            callback=_pairs,
            metavar="KEY=VALUE",
            help="What the host knows, such as the invoice in view.",
        ),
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
@click.option("--web", is_flag=True, help="Serve the chat and the staff console to a browser.")
@address_options
def demo(db: Path | None, web: bool, host: str, port: int, **options: Any) -> None:
    """Chat with an after-sales desk, in English or Chinese. No model or key is needed.

    Each line of standard input is one message.
    """
    from surefoot.cli.conversation import TerminalChat
    from surefoot.demo.desk import build_agent

    if str(db) == ":memory:":
        raise click.UsageError("The shop needs a file. Leave --db out for a temporary one.")
    if web and (options["steps"] or options["as_json"] or options["context"]):
        raise click.UsageError("--steps, --json and --context are for the terminal, not for --web.")
    export_if_configured()
    with TemporaryDirectory() as folder:
        db = db or Path(folder) / "demo.db"
        agent = build_agent(db)
        try:
            if web:
                customers = list(dict.fromkeys([options["user"], *CUSTOMERS]))
                run_server(f"demo:{db}", host, port, customers=customers, colleagues=COLLEAGUES)
            else:
                TerminalChat(agent, **options).run(_HINT)
        finally:
            agent.sync.close()


@click.command()
@with_agent
@chat_options
def chat(agent: "Agent", **options: Any) -> None:
    """Chat with an agent. Each line of standard input is one message."""
    from surefoot.cli.conversation import TerminalChat

    TerminalChat(agent, **options).run()


COMMANDS = (demo, chat)
