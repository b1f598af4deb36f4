"""Finding the agent that a command names."""

import sys
from collections.abc import Callable
from functools import wraps
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import click

from surefoot.cli.otlp import export_if_configured
from surefoot.errors import SurefootError

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

    from surefoot import Agent

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for scripts.")


def load_object(target: str) -> Any:
    """What `module:name` or `file.py:name` names."""
    where, _, name = target.rpartition(":")
    if not where or not name.isidentifier():
        raise SurefootError(f"{target!r} should look like module:name or file.py:name")
    is_file = where.endswith(".py")
    # Without this check, a module of the same name elsewhere on the path would load.
    if is_file and not Path(where).is_file():
        raise SurefootError(f"there is no file {where!r}")
    sys.path.insert(0, str(Path(where).absolute().parent if is_file else Path.cwd()))
    try:
        return getattr(import_module(Path(where).stem if is_file else where), name)
    except SurefootError:
        raise
    except Exception as error:
        raise SurefootError(f"can't load {target}: {type(error).__name__}: {error}") from error


def load_agent(target: str) -> "Agent":
    """The agent that a command's target names, which may be the demo's."""
    from surefoot import Agent

    export_if_configured()
    where, _, db = target.partition(":")
    if where == "demo" and Path(db).is_file():
        from surefoot.demo.desk import build_agent

        return build_agent(db)
    if where == "demo" and not db:
        raise SurefootError("name the demo's database, as in demo:shop.db")
    if where == "demo" and not db.isidentifier():
        raise SurefootError(f"there is no file {db!r}: `surefoot demo --db {db}` makes it")
    if not isinstance(agent := load_object(target), Agent):
        raise SurefootError(f"{target} is a {type(agent).__name__}, not an Agent")
    return agent


def trial_target(target: str) -> Any:
    """An agent, or a function that builds one."""
    where, _, name = target.partition(":")
    # `demo:FILE` gets a new shop too: the file's own orders are not for trials to change.
    is_demo = where == "demo" and (not name.isidentifier() or Path(name).is_file())
    return load_object("surefoot.demo.desk:build_agent" if is_demo else target)


def load_model(name: str) -> "BaseChatModel":
    """An object in one of the user's own files, or else a model that `named_model` makes."""
    from langchain_core.runnables import Runnable

    from surefoot.evaluation.models import named_model

    where = name.rpartition(":")[0]
    if not (where.endswith(".py") or Path(where.replace(".", "/") + ".py").is_file()):
        return named_model(name)
    if not isinstance(model := load_object(name), Runnable):
        raise SurefootError(f"{name} is a {type(model).__name__}, not a chat model")
    return cast("BaseChatModel", model)


def every_session(agent: "Agent") -> list[str]:
    return [session.id for session in agent.sync.sessions(2**31 - 1)]


def with_agent(command: Callable[..., Any]) -> Callable[..., Any]:
    """Give a command its TARGET as an agent, and close that afterwards."""

    @click.argument("target")
    @wraps(command)
    def run(target: str, **options: Any) -> Any:
        agent = load_agent(target)
        try:
            return command(agent, **options)
        finally:
            agent.sync.close()

    return run
