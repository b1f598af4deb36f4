"""Whether a model's message is a finished answer, and which of its words are for the reader."""

import re
import unicodedata
from collections.abc import Collection, Sequence

from langchain_core.messages import AIMessage

from surefoot.jsonable import Json
from surefoot.text.language import Language
from surefoot.text.punctuation import PUNCTUATION
from surefoot.text.writing import Writing, detect_language, split_words

# Where the clients report why a model stopped. Only recent ones give the first.
_REASON_KEYS = (
    "normalized_finish_reason",
    "finish_reason",
    "stop_reason",
    "stopReason",
    "done_reason",
    "status",
)
_REASONS = {
    "cut_off": r"length|max_(output_)?tokens|context|incomplete|pause_turn|insufficient|abort",
    "refused": r"refusal",
    "filtered": r"filter|guardrail|safety|prohibited|blocklist|recitation|spii|sensitive",
    "malformed": r"malformed|error|failed|unexpected_tool|too_many_tool",
}

_THINK = r"(?:\w+:)?(?:think|thinking|thought|reasoning|scratchpad)"
_OPEN, _CLOSE = rf"(?:<{_THINK}>|\[think\]|◁think▷)", rf"(?:</{_THINK}>|\[/think\]|◁/think▷)"
# Some chat templates write the opening tag themselves, so only the closing one is in the text.
_LEADING = re.compile(rf"\A(?:\s*{_OPEN}.*?|[^{{]*?){_CLOSE}", re.I | re.S)
_UP_TO_LAST_CLOSE = re.compile(rf"\A.*{_CLOSE}", re.I | re.S)
_BLOCK = re.compile(rf"{_OPEN}.*?(?:{_CLOSE}|\Z)", re.I | re.S)
_CALL_MARKUP = re.compile(
    r"</?(?:\w+:)?(?:tool_?calls?|tool_use|tool_code|function_?calls?|function(?==)|invoke)\b"
    r"|\[tool_(?:calls?|request)\]|```tool_|\bto=functions\b|<[|｜][^<>\s]{1,40}>",
    re.I,
)

_CODE = re.compile(r"[\w.:/+#-]*[\d@_][\w@.:/+#-]*|https?://\S+", re.ASCII)
_JOINT = "|".join(PUNCTUATION.title_joints)
_TITLE = re.compile(rf"[A-Z][a-z]+(?:(?: (?:{_JOINT})){{0,2}} [A-Z][a-z]+)+")
_FEW_WORDS, _A_SENTENCE = 3, 8
_OWN_SCRIPT_SHARE, _COMMON_SHARE = 0.1, 0.15


def finish_reasons(message: AIMessage) -> list[str]:
    """Why the model stopped, in LangChain's word and then in the provider's."""
    metadata = message.response_metadata
    return [str(metadata[key]).lower() for key in _REASON_KEYS if metadata.get(key)]


def why_unfinished(message: AIMessage) -> str:
    """The provider's word that the message is no whole answer, as a code, or else nothing."""
    metadata = message.response_metadata
    blocks = [block for block in message.content if isinstance(block, dict)]
    if message.additional_kwargs.get("refusal") or any(b.get("type") == "refusal" for b in blocks):
        return "refused"
    if (metadata.get("prompt_feedback") or {}).get("block_reason"):
        return "filtered"
    for reason in finish_reasons(message):
        for code, pattern in _REASONS.items():
            if re.search(pattern, reason):
                return code
    # Gemini's OTHER means that it stopped early for a reason that it does not give.
    return "cut_off" if str(metadata.get("finish_reason")).lower() == "other" else ""


def words_of(message: AIMessage, *, is_conversation: bool) -> str:
    """A message's text without its reasoning, whether that is in blocks or between tags.

    Outside a conversation the text may be JSON that quotes such tags, so only leading ones count.
    """
    if isinstance(message.content, list) and not message.tool_calls:
        final = [block for block in message.content if not _is_commentary(block)]
        message = message.model_copy(update={"content": final})
    text = str(message.text)
    if is_conversation:
        return _UP_TO_LAST_CLOSE.sub("", _BLOCK.sub("", text)).strip()
    text = _LEADING.sub("", text).strip()
    return "" if _BLOCK.match(text) else text


def _is_commentary(block: Json) -> bool:
    """OpenAI marks what a model says while it works apart from its final answer."""
    if not isinstance(block, dict):
        return False
    return "commentary" in (block.get("phase"), block.get("extras", {}).get("phase"))


def has_written_call(text: str, tools: Collection[str]) -> bool:
    """Whether a text holds a tool call, in a chat template's markup, as JSON or as code."""
    if not tools:
        return False
    name = f"(?:functions\\.)?(?:{'|'.join(map(re.escape, tools))})"
    as_json = rf"""["']\s*:\s*["']{name}["']|["']{name}["']\s*:\s*\{{|\{{\s*name\s*:\s*\W?{name}"""
    # "refund(s)" and "refund (if any)" are prose.
    as_code = rf"""(?<![A-Za-z]){name}(?:\(\s*(?:\w+\s*[=:]|[{{"')]|\w*\d)|\s*\{{\s*["'])"""
    as_tag = rf"<{name}[\s>/]|^Action:\s*{name}\s*$"
    return bool(_CALL_MARKUP.search(text) or re.search(f"{as_json}|{as_code}|{as_tag}", text, re.M))


def is_other_language(reply: str, language: Language, languages: Sequence[Language]) -> bool:
    """Whether a reply is plainly not in `language`. Ids, names and titles may be in any."""
    prose = _TITLE.sub(" ", _CODE.sub(" ", reply))
    if detect_language(prose, [language, *languages]).code != language.code:
        return True
    # What is left to find is a language that the agent has no pack for.
    writing = language.section("writing", Writing)
    if not (writing.script and writing.common):
        return False  # A small pack knows too little of its own language to rule a reply out.
    scripts = tuple(script.upper() for script in writing.script)
    lines = [_letters(line, language) for line in prose.splitlines()]
    words = [word for line in lines for word in line]
    own = [word for word in words if unicodedata.name(word[0], "").startswith(scripts)]
    others = [w for w in words if not unicodedata.name(w[0], "").startswith((*scripts, "LATIN"))]
    is_mostly_other = len(own) < _OWN_SCRIPT_SHARE * len(words) or len(others) > len(own)
    if len(words) >= _FEW_WORDS and is_mostly_other:
        return True
    if "LATIN" not in scripts or max(map(len, lines), default=0) < _A_SENTENCE:
        return False
    # Many languages share the Latin script. A list may lack common words, but some line has them.
    common = set(_letters(writing.common, language))
    shares = [sum(word in common for word in line) / len(line) for line in lines if line]
    return max(shares) < _COMMON_SHARE


def _letters(text: str, language: Language) -> list[str]:
    return [word for word in split_words(text, [language]).words if word.isalpha()]
