"""What a chat model takes, as far as its client, its profile and its provider's docs say."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from surefoot.jsonable import digest

# OpenTelemetry's `gen_ai.provider.name`, by the class of the client.
_PROVIDERS = {
    "AzureAIChatCompletionsModel": "azure.ai.inference",
    "AzureChatOpenAI": "azure.ai.openai",
    "ChatAnthropic": "anthropic",
    "ChatAnthropicBedrock": "aws.bedrock",
    "ChatAnthropicVertex": "gcp.vertex_ai",
    "ChatBedrock": "aws.bedrock",
    "ChatBedrockConverse": "aws.bedrock",
    "ChatDeepSeek": "deepseek",
    "ChatGoogleGenerativeAI": "gcp.gemini",
    "ChatMistralAI": "mistral_ai",
    "ChatOpenAI": "openai",
    "ChatVertexAI": "gcp.vertex_ai",
    "ChatWatsonx": "ibm.watsonx.ai",
    "ChatXAI": "x_ai",
}
_NAME_FIELDS = ("model_name", "model", "model_id", "deployment_name")
_NESTED_SETTINGS = ("model_kwargs", "extra_body", "additional_model_request_fields", "options")
_OUTPUT_CAPS = ("max_tokens", "max_completion_tokens", "max_output_tokens", "num_predict")
_OLLAMA_WINDOW = 32_768
_THINKING_SETTINGS = (
    "thinking",
    "reasoning",
    "reasoning_effort",
    "reasoningConfig",
    "enable_thinking",
)

_OPENAI_REASONING = re.compile(r"(?<![a-z\d])o\d|gpt-[5-9]")
# The chat templates of Mistral's models and of Gemma refuse two turns of one side in a row.
_ALTERNATING = re.compile(r"[sx]tral|gemma")
_LENIENT = re.compile(r"gpt-\d|(?<![a-z\d])o\d|claude|gemini")


@dataclass(frozen=True)
class Traits:
    """How to ask one model."""

    name: str
    provider: str
    identity: str
    """Equal for models that can read each other's messages as they came."""
    options: frozenset[str]
    """What we may add to a request or leave out of it, until the server objects."""
    signs_prefix: bool
    """Its reasoning is valid only after the very prompt that led to it."""

    open_objects: bool
    """A tool's argument may be an object with no declared properties."""
    speaks_second: bool
    """Each of its messages must follow a user's message or a tool's result."""
    window: int | None
    """The tokens that it can read, where that is known."""
    max_output: int | None
    """The host's cap on the tokens of an answer."""


def traits_of(model: Any, bound: Mapping[str, Any], role: str) -> Traits:
    """The traits of a chat model, to which the host has bound the arguments in `bound`."""
    provider, settings = _provider(model), _settings(model, bound)
    names = [bound.get("model"), *(getattr(model, field, None) for field in _NAME_FIELDS)]
    name = next((name for name in names if name and isinstance(name, str)), role)
    # On Bedrock the name may be an ARN, which does not say what model is behind it.
    family = f"{name} {settings.get('base_model_id', '')}".lower()
    profile = getattr(model, "profile", None) or {}
    is_claude, is_gemini = "claude" in family, "gemini" in family or provider == "gcp.gemini"
    is_bedrock = provider == "aws.bedrock"
    is_bedrocks_own = is_claude or "nova" in family
    is_deepseek = provider == "deepseek" or "deepseek" in family
    fields = getattr(type(model), "model_fields", ())
    # Behind another address than OpenAI's, a name such as "local" may stand for any chat template.
    address = str(getattr(getattr(model, "root_async_client", None), "base_url", ""))
    is_unknown = provider == "openai" and "openai.com" not in address
    alternates = (
        _ALTERNATING.search(family)
        or (is_unknown and not _LENIENT.search(family))
        or (is_bedrock and not is_bedrocks_own)
    )

    always_forces = is_gemini or bool(_OPENAI_REASONING.search(family))
    thinks = _thinking_switch(settings)
    if thinks is None:
        # The Claude models that think unasked are those that take no temperature.
        thinks = bool(
            is_deepseek
            or _OPENAI_REASONING.search(family)
            or (is_claude and not profile.get("temperature"))
        )
    allowed = {
        "temperature": (
            "temperature" in fields
            and settings.keys().isdisjoint({"temperature", "top_p"})
            # An Azure deployment's name may hide a reasoning model.
            and profile.get("temperature", provider != "azure.ai.openai")
            # Google warns that a low temperature makes Gemini loop, and its client drops it.
            and not (thinks or is_gemini)
        ),
        "tool_choice": (
            profile.get("tool_choice", True)
            and "any" in (getattr(model, "supports_tool_choice_values", ["any"]) or ())
            and (always_forces or not thinks)
        ),
        "cache_control": "cache_control" not in settings
        and (provider == "anthropic" or (is_bedrock and is_bedrocks_own and profile.get("cache"))),
        "stream_usage": "stream_usage" in fields and settings.get("stream_usage") is not False,
        "any_order": not alternates,
        "unsigned_calls": not is_gemini,
        "unreasoned_answers": not (is_deepseek and thinks),
    }
    window = profile.get("max_input_tokens")
    if provider == "ollama":
        window = settings.get("num_ctx") or min(window or _OLLAMA_WINDOW, _OLLAMA_WINDOW)
    caps = (settings.get(name) for name in _OUTPUT_CAPS)
    return Traits(
        name=name,
        provider=provider,
        identity=digest([provider, name, bool(settings.get("use_responses_api"))])[:12],
        options=frozenset(option for option, is_allowed in allowed.items() if is_allowed),
        signs_prefix=is_claude,
        open_objects=not is_gemini,
        speaks_second=is_gemini or is_bedrock,
        window=window,
        max_output=next((cap for cap in caps if isinstance(cap, int) and cap > 0), None),
    )


def _provider(model: Any) -> str:
    known = (_PROVIDERS.get(kind.__name__) for kind in type(model).__mro__)
    own_word = re.sub(r"^chat[-_]|[-_]chat$", "", str(getattr(model, "_llm_type", "unknown")))
    provider = next(filter(None, known), own_word)
    return "gcp.vertex_ai" if getattr(model, "vertexai", None) else provider


def _settings(model: Any, bound: Mapping[str, Any]) -> dict[str, Any]:
    """Everything that the host set on a model, wherever its client keeps it."""
    given = {name: getattr(model, name, None) for name in getattr(model, "model_fields_set", ())}
    given |= bound
    for name in _NESTED_SETTINGS:
        given |= given.get(name) or {}
    return {name: value for name, value in given.items() if value is not None}


def _thinking_switch(settings: Mapping[str, Any]) -> bool | None:
    """Whether the host turned thinking on or off. `None` if it left that to the model."""
    for name in _THINKING_SETTINGS:
        if (value := settings.get(name)) is not None:
            if isinstance(value, Mapping):
                value = value.get("type") or value.get("effort")
            return value not in (False, "disabled", "none")
    return None
