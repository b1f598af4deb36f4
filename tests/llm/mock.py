"""A loopback server that answers in each provider's format, and the real clients pointed at it."""

import base64
import json
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

THOUGHT = "They may be lying."
FRESH, CACHED, WRITTEN = 200, 800, 50


@dataclass
class Says:
    """One answer. `stop` is the provider's own word for why it ended."""

    text: str = ""
    calls: dict = field(default_factory=dict)
    stop: str = ""
    thinks: bool = True
    signs_calls: bool = False
    """As Gemini does behind its OpenAI-style address."""
    read: int = FRESH + CACHED


@dataclass
class Fails:
    status: int
    message: str = "try again"
    headers: dict = field(default_factory=dict)
    details: list = field(default_factory=list)


def signature(number):
    return base64.b64encode(f"signature {number}".encode()).decode()


def chat_completions(says, n):
    message = {"role": "assistant", "content": says.text or None}
    message["tool_calls"] = [
        {"id": f"c{n}{i}", "type": "function", "function": {"name": t, "arguments": json.dumps(a)}}
        for i, (t, a) in enumerate(says.calls.items())
    ] or None
    if says.thinks:
        message["reasoning_content"] = f"{THOUGHT} {signature(n)}"
    if says.signs_calls and says.calls:
        message["tool_calls"][0]["extra_content"] = {"google": {"thought_signature": signature(n)}}
    if says.stop == "refusal":
        message |= {"content": None, "refusal": says.text}
    usage = {
        "prompt_tokens": says.read,
        "completion_tokens": WRITTEN,
        "total_tokens": FRESH + CACHED + WRITTEN,
        "prompt_tokens_details": {"cached_tokens": CACHED},
    }
    choice = {"index": 0, "message": message, "finish_reason": says.stop or "stop"}
    body = {"id": f"chat{n}", "model": "served", "choices": [choice]}
    return body | {"usage": usage} if says.read else body


def responses(says, n):
    summary = [{"type": "summary_text", "text": THOUGHT}]
    thought = {"id": f"rs_{n}", "summary": summary, "encrypted_content": signature(n)}
    output = [{"type": "reasoning", **thought}] if says.thinks else []
    if says.text:
        part = {"type": "output_text", "text": says.text, "annotations": []}
        if says.stop == "refusal":
            part = {"type": "refusal", "refusal": says.text}
        output.append({"type": "message", "id": f"msg_{n}", "role": "assistant", "content": [part]})
    for i, (tool, args) in enumerate(says.calls.items()):
        ids = {"id": f"fc_{n}{i}", "call_id": f"c{n}{i}"}
        output.append({"type": "function_call", **ids, "name": tool, "arguments": json.dumps(args)})
    usage = {
        "input_tokens": FRESH + CACHED,
        "output_tokens": WRITTEN,
        "total_tokens": FRESH + CACHED + WRITTEN,
        "input_tokens_details": {"cached_tokens": CACHED},
    }
    ending = {"status": "completed"}
    if says.stop not in ("", "refusal"):
        ending = {"status": "incomplete", "incomplete_details": {"reason": says.stop}}
    return {"id": f"resp_{n}", "model": "served", "output": output, "usage": usage, **ending}


def messages(says, n):
    content = [{"type": "thinking", "thinking": THOUGHT, "signature": signature(n)}] * says.thinks
    content += [{"type": "text", "text": says.text}] * bool(says.text)
    for i, (tool, args) in enumerate(says.calls.items()):
        content.append({"type": "tool_use", "id": f"toolu_{n}{i}", "name": tool, "input": args})
    usage = {"input_tokens": FRESH, "cache_read_input_tokens": CACHED, "output_tokens": WRITTEN}
    head = {"id": f"msg_{n}", "type": "message", "role": "assistant", "model": "served"}
    return {**head, "content": content, "stop_reason": says.stop or "end_turn", "usage": usage}


def generate_content(says, n):
    parts = [{"text": says.text}] * bool(says.text)
    parts += [{"functionCall": {"name": tool, "args": args}} for tool, args in says.calls.items()]
    if says.thinks:
        parts[bool(says.text and says.calls)]["thoughtSignature"] = signature(n)
        parts.insert(0, {"text": THOUGHT, "thought": True})
    usage = {
        "promptTokenCount": FRESH + CACHED,
        "cachedContentTokenCount": CACHED,
        "candidatesTokenCount": WRITTEN,
        "totalTokenCount": FRESH + CACHED + WRITTEN,
    }
    candidate = {"content": {"role": "model", "parts": parts}, "finishReason": says.stop or "STOP"}
    return {"candidates": [candidate], "usageMetadata": usage}


def converse(says, n):
    thought = {"reasoningText": {"text": THOUGHT, "signature": signature(n)}}
    redacted = {"redactedContent": signature(-n)}
    content = [{"reasoningContent": thought}, {"reasoningContent": redacted}] * says.thinks
    content += [{"text": says.text}] * bool(says.text)
    for i, (tool, args) in enumerate(says.calls.items()):
        content.append({"toolUse": {"toolUseId": f"tooluse_{n}{i}", "name": tool, "input": args}})
    usage = {
        "inputTokens": FRESH,
        "cacheReadInputTokens": CACHED,
        "outputTokens": WRITTEN,
        "totalTokens": FRESH + CACHED + WRITTEN,
    }
    output = {"message": {"role": "assistant", "content": content}}
    ending = {"stopReason": says.stop or "end_turn", "metrics": {"latencyMs": 1}}
    return {"output": output, "usage": usage, **ending}


def ollama_chat(says, n):
    calls = [{"function": {"name": tool, "arguments": args}} for tool, args in says.calls.items()]
    message = {"role": "assistant", "content": says.text, "tool_calls": calls}
    if says.thinks:
        message["thinking"] = f"{THOUGHT} {signature(n)}"
    counts = {"prompt_eval_count": FRESH + CACHED, "eval_count": WRITTEN}
    ending = {"done": True, "done_reason": says.stop or "stop"}
    return {"model": "served", "message": message, **ending, **counts}


FORMATS = {
    "/chat/completions": chat_completions,
    "/responses": responses,
    "/v1/messages": messages,
    ":generateContent": generate_content,
    "/converse": converse,
    "/api/chat": ollama_chat,
}


def _streamed(body, request):
    """OpenAI's stream has the counts only if they were asked for."""
    [choice] = body["choices"]
    for index, call in enumerate(choice["message"]["tool_calls"] or ()):
        call["index"] = index
    chunks = [body | {"choices": [choice | {"delta": choice["message"]}], "usage": None}]
    if request.get("stream_options", {}).get("include_usage"):
        chunks.append(body | {"choices": []})
    return "".join(f"data: {data}\n\n" for data in [*map(json.dumps, chunks), "[DONE]"]).encode()


class Provider(ThreadingHTTPServer):
    """Gives the answers of `script` in order, and then the last one again.

    An answer may be a function of the request.
    """

    request_queue_size = 128

    def __init__(self, *script):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script, self.requests, self.times = script, [], []
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()

    def client(self, kind, model=None, **settings):
        make, usual = CLIENTS[kind]
        return make(self.url, model or usual, **settings)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        server.requests.append(request)
        server.times.append(time.monotonic())
        number = len(server.requests)
        step = server.script[min(number, len(server.script)) - 1]
        step = step(request) if callable(step) else step
        if isinstance(step, Fails):
            error = {"code": step.status, "message": step.message, "details": step.details}
            status, headers = step.status, step.headers
            body = {"error": error, "message": step.message}
        else:
            [render] = [render for path, render in FORMATS.items() if path in self.path]
            status, headers, body = 200, {}, render(step, number)
        data = json.dumps(body).encode()
        if status == 200 and request.get("stream") and "choices" in body:
            data, headers = _streamed(body, request), {"content-type": "text/event-stream"}
        self.send_response(status)
        for name, value in {"content-type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.send_header("content-length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *args):
        pass


# Each client has its default settings, retries included.


def _openai(url, model, **settings):
    from langchain_openai import ChatOpenAI

    return ChatOpenAI(model=model, base_url=url, api_key="none", **settings)


def _responses(url, model, **settings):
    return _openai(url, model, use_responses_api=True, **settings)


def _azure(url, model, **settings):
    from langchain_openai import AzureChatOpenAI

    place = {"azure_endpoint": url, "azure_deployment": model, "api_version": "2024-10-21"}
    return AzureChatOpenAI(**place, api_key="none", **settings)


def _anthropic(url, model, **settings):
    from langchain_anthropic import ChatAnthropic

    settings = {"max_tokens": 4096, **settings}
    return ChatAnthropic(model=model, base_url=url, api_key="none", **settings)


def _gemini(url, model, **settings):
    from langchain_google_genai import ChatGoogleGenerativeAI

    settings = {"vertexai": False, **settings}
    return ChatGoogleGenerativeAI(model=model, base_url=url, api_key="none", **settings)


def _bedrock(url, model, **settings):
    import boto3
    from langchain_aws import ChatBedrockConverse

    client = boto3.client(
        "bedrock-runtime",
        "us-east-1",
        endpoint_url=url,
        aws_access_key_id="none",
        aws_secret_access_key="none",
    )
    clients = {"client": client, "bedrock_client": client}
    return ChatBedrockConverse(model=model, region_name="us-east-1", **clients, **settings)


def _deepseek(url, model, **settings):
    from langchain_deepseek import ChatDeepSeek

    return ChatDeepSeek(model=model, api_base=url, api_key="none", **settings)


def _ollama(url, model, **settings):
    from langchain_ollama import ChatOllama

    return ChatOllama(model=model, base_url=url, **settings)


CLIENTS = {
    "openai": (_openai, "gpt-4o"),
    "responses": (_responses, "gpt-5.4"),
    "azure": (_azure, "support-desk"),
    "anthropic": (_anthropic, "claude-sonnet-4-6"),
    "gemini": (_gemini, "gemini-3-flash-preview"),
    "bedrock": (_bedrock, "us.anthropic.claude-sonnet-4-6"),
    "deepseek": (_deepseek, "deepseek-v4-pro"),
    "ollama": (_ollama, "qwen3"),
}
