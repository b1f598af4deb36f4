"""Adjustments to the providers' LangChain clients. The host's own object behaves as before."""

from collections.abc import Mapping
from contextvars import ContextVar
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import BaseMessage

from surefoot.jsonable import Json

CALL_EXTRAS = "extra_content"
"""The key, in `additional_kwargs`, of what an OpenAI-style server added to each call, by its id."""

_REASONING_FIELDS = ("reasoning_content", "reasoning_details")
_is_our_call = ContextVar("is_our_call", default=False)


def adjusted(model: Any, settings: Mapping[str, Any]) -> Any:
    """The model with these settings, no retries of its own, and no loss of its reasoning."""
    update = {**settings, **_without_retries(model)}
    if not update:
        return model
    copy = model.model_copy(update=update)
    if hasattr(copy, "root_async_client") and hasattr(copy, "_create_chat_result"):
        _carry_reasoning(copy)
    return copy


def only_blocks(model: Any) -> bool:
    """Whether LangChain would run the model in the event loop's small pool of threads."""
    return getattr(type(model), "_agenerate", None) is BaseChatModel._agenerate


def call_once(model: Any, runnable: Any, *args: Any, **kwargs: Any) -> Any:
    """Invoke a blocking model. It is run in a context of its own, so the mark needs no reset."""
    if events := getattr(getattr(getattr(model, "client", None), "meta", None), "events", None):
        # A boto3 client can't be copied, so it is told for each call whether to retry.
        events.register_first("needs-retry.bedrock-runtime", _needs_retry, unique_id=__name__)
    _is_our_call.set(True)
    return runnable.invoke(*args, **kwargs)


def _needs_retry(**_: Any) -> bool | None:
    return False if _is_our_call.get() else None


def _without_retries(model: Any) -> dict[str, Any]:
    # OpenAI's SDK, and those that are built like it.
    sdk = getattr(getattr(model, "async_client", None), "_client", None)
    if sdk and hasattr(sdk, "with_options") and hasattr(sdk, "chat"):
        sdk = sdk.with_options(max_retries=0)
        root = {"root_async_client": sdk} if hasattr(model, "root_async_client") else {}
        return {"async_client": sdk.chat.completions, **root}
    if (sdk := getattr(model, "_async_client", None)) and hasattr(sdk, "with_options"):
        return {"_async_client": sdk.with_options(max_retries=0)}  # Anthropic's.
    return {}


def _carry_reasoning(model: Any) -> None:
    """`ChatOpenAI` drops every field that OpenAI does not have, and other servers want theirs back.

    These are the three methods that its own subclasses override for the same purpose.
    """
    read, read_chunk = model._create_chat_result, model._convert_chunk_to_generation_chunk
    write = model._get_request_payload

    def result(response: Any, *args: Any, **kwargs: Any) -> Any:
        made = read(response, *args, **kwargs)
        raw = response if isinstance(response, dict) else response.model_dump(warnings=False)
        for generation, choice in zip(made.generations, raw["choices"], strict=False):
            _keep(generation.message, choice["message"])
        return made

    def chunk(raw: Json, *args: Any, **kwargs: Any) -> Any:
        if (made := read_chunk(raw, *args, **kwargs)) and raw.get("choices"):
            _keep(made.message, raw["choices"][0].get("delta") or {})
        return made

    def payload(messages: list[BaseMessage], **kwargs: Any) -> Json:
        body = write(messages, **kwargs)
        for message, sent in zip(messages, body.get("messages", ()), strict=False):
            kept = message.additional_kwargs
            sent |= {field: kept[field] for field in _REASONING_FIELDS if field in kept}
            for call in sent.get("tool_calls", ()):
                if extra := kept.get(CALL_EXTRAS, {}).get(call["id"]):
                    call[CALL_EXTRAS] = extra
        return body

    vars(model).update(
        _create_chat_result=result,
        _convert_chunk_to_generation_chunk=chunk,
        _get_request_payload=payload,
    )


def _keep(message: BaseMessage, raw: Json) -> None:
    kept = message.additional_kwargs
    kept |= {field: raw[field] for field in _REASONING_FIELDS if raw.get(field)}
    for call in raw.get("tool_calls") or ():
        if call.get(CALL_EXTRAS) and call.get("id"):
            kept.setdefault(CALL_EXTRAS, {})[call["id"]] = call[CALL_EXTRAS]
