"""`surefoot serve`."""

import json
import os
import secrets
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from surefoot.cli.target import load_agent

if TYPE_CHECKING:
    from fastapi import FastAPI

# Worker processes build the app anew, and find its settings here.
_SETTINGS = "_SUREFOOT_SERVE"


def address_options(command: Callable[..., Any]) -> Callable[..., Any]:
    option = partial(click.option, show_default=True)
    host = option("--host", default="127.0.0.1", help="The address to serve on.")
    port = option("--port", type=click.IntRange(1, 65535), default=8000, help="The port to use.")
    return host(port(command))


@click.command()
@click.argument("target")
@address_options
@click.option(
    "--workers", type=click.IntRange(1), default=1, show_default=True, help="How many processes."
)
@click.option(
    "--user", help="Treat every visitor as this customer.  [default: one for each browser]"
)
@click.option(
    "--colleague",
    "colleagues",
    multiple=True,
    help="A name that staff can act as.  [default: staff]",
)
def serve(target: str, user: str | None, **options: Any) -> None:
    """Serve an agent's routes and console.

    Staff need the token that is printed at start. SUREFOOT_STAFF_TOKEN fixes it.
    """
    run_server(target, customers=[user] if user else [], **options)


def run_server(
    target: str,
    host: str,
    port: int,
    *,
    customers: Sequence[str],
    colleagues: Sequence[str],
    workers: int = 1,
) -> None:
    # This import comes first, because its error names the extra that is missing.
    from surefoot.server.app import LOOPBACK

    # Load the agent once here, so that a mistake shows in one line and not in each worker.
    load_agent(target).sync.close()
    token = os.environ.get("SUREFOOT_STAFF_TOKEN") or secrets.token_urlsafe(24)
    settings = {
        "target": target,
        "token": token,
        "customers": customers,
        "colleagues": colleagues or ["staff"],
        "loopback_only": host in LOOPBACK,
    }
    os.environ[_SETTINGS] = json.dumps(settings)
    address = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    click.echo(f"Customer chat: {address}/console/")
    click.echo(f"Staff console: {address}/console/staff#token={token}")
    if customers and host not in LOOPBACK:
        who = " or ".join(customers)
        click.echo(f"Warning: anyone who can reach {host} acts as {who}.", err=True)

    import uvicorn

    uvicorn.run(
        f"{__name__}:{build_app.__name__}",
        factory=True,
        host=host,
        port=port,
        workers=workers,
        log_level="warning",
        # After this long a request gets a 503, while its turn runs on.
        timeout_graceful_shutdown=2,
        timeout_worker_healthcheck=60,
    )


def build_app() -> "FastAPI":
    """The app for one server process, from the settings that `run_server` left for it."""
    from surefoot.server.app import create_app

    settings = json.loads(os.environ[_SETTINGS])
    return create_app(load_agent(settings.pop("target")), **settings)


COMMANDS = (serve,)
