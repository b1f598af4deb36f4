"""What a turn takes from the host's LangChain config."""

from langchain_core.callbacks import BaseCallbackManager
from langchain_core.runnables import RunnableConfig, ensure_config


def passed_on(config: RunnableConfig | None) -> RunnableConfig:
    """The callbacks, tags and metadata of this config, and of the runnable that is calling.

    A handler that feeds the host's own stream is left out: it would show a model's words before
    they are checked.
    """
    whole = ensure_config(config)
    callbacks = whole.get("callbacks") or []
    if isinstance(callbacks, BaseCallbackManager):
        callbacks = callbacks.copy()
        for handler in list(filter(_feeds_a_stream, callbacks.handlers)):
            callbacks.remove_handler(handler)
    else:
        callbacks = [handler for handler in callbacks if not _feeds_a_stream(handler)]
    return {"callbacks": callbacks, "tags": whole["tags"], "metadata": whole["metadata"]}


def _feeds_a_stream(handler: object) -> bool:
    return hasattr(handler, "tap_output_aiter")
