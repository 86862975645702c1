"""A local server that speaks OpenAI's chat-completions protocol, with scripted replies.

server.script("Hello", {"cents": 5}, Failure(429), Reply("Hel", finish_reason="length"))
server.respond = lambda request: request["messages"][-1]["content"]  # Once the script has run out.
server.model().invoke("Hi")  # Or hand `server.environment` to a process.
server.requests  # The JSON body of each call.
"""

import json
import threading
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MODEL = "scripted"
API_KEY = "test-key"


@dataclass(frozen=True)
class Reply:
    """One answer of the model. A bare str or dict in a script stands for `Reply(content)`."""

    content: str | dict | None = None
    """A dict is structured output: a call of the tool that the request forces, or else JSON text."""
    tool_calls: tuple[tuple[str, dict], ...] = ()
    """Pairs of a tool's name and its arguments."""
    refusal: str | None = None
    finish_reason: str | None = None
    """"length" is a reply cut off at the token limit."""
    prompt_tokens: int = 10
    completion_tokens: int = 5
    delay: float = 0
    hang_up: bool = False
    """Close the connection halfway through the body."""
    dropped: bool = False
    """Give no finish reason, like a stream that a proxy ended."""


@dataclass(frozen=True)
class Failure:
    """An HTTP error. The OpenAI client itself retries 429 and 5xx, unless `max_retries=0`."""

    status: int = 500
    message: str = "The scripted server failed."
    retry_after: float = 0.001
    delay: float = 0


class OpenAIServer:
    def __init__(self):
        self.requests = []
        self.respond = lambda request: Failure(400, "The script has no reply left.")
        self._script = deque()
        self._lock = threading.Lock()
        self._closing = threading.Event()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.answer = self._answer
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"
        self.environment = {
            "OPENAI_BASE_URL": self.url,
            "OPENAI_API_KEY": API_KEY,
            "FIRMLOOP_MODEL": MODEL,
        }

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._http.shutdown()
        self._http.server_close()

    def script(self, *replies):
        """Queue replies, each used once. A function among them is called with the request."""
        self._script.extend(replies)

    def model(self, **options):
        """A real `ChatOpenAI` that calls this server, and by default does not retry."""
        from langchain_openai import ChatOpenAI  # Slow to import, and most tests never need it.

        return ChatOpenAI(**{"model": MODEL, "base_url": self.url, "api_key": API_KEY, "max_retries": 0, **options})

    def _answer(self, request):
        with self._lock:
            self.requests.append(request)
            number = len(self.requests)
            reply = self._script.popleft() if self._script else self.respond
        if callable(reply):
            reply = reply(request)
        if not isinstance(reply, Reply | Failure):
            reply = Reply(reply)
        self._closing.wait(reply.delay)
        return number, reply


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path != "/v1/chat/completions":
            return self._fail(Failure(404, f"There is no {self.path} here."))
        number, reply = self.server.answer(request)
        if isinstance(reply, Failure):
            return self._fail(reply)
        completion = _completion(number, request, reply)
        if not request.get("stream"):
            return self._send(200, json.dumps(completion), hang_up=reply.hang_up)
        events = [*map(json.dumps, _chunks(completion, request)), "[DONE]"]
        body = "".join(f"data: {event}\n\n" for event in events)
        return self._send(200, body, {"Content-Type": "text/event-stream"}, hang_up=reply.hang_up)

    def log_message(self, *_):
        pass

    def _fail(self, failure):
        error = {"message": failure.message, "type": "scripted_error", "param": None, "code": None}
        self._send(failure.status, json.dumps({"error": error}), {"Retry-After": str(failure.retry_after)})

    def _send(self, status, text, headers=None, hang_up=False):
        body = text.encode()
        headers = {"Content-Type": "application/json", "Content-Length": str(len(body)), **(headers or {})}
        with suppress(ConnectionError):  # The client may have timed out, or been killed.
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body[: len(body) // 2] if hang_up else body)


def _completion(number, request, reply):
    content, calls = reply.content, reply.tool_calls
    if isinstance(content, dict):
        tool = _forced_tool(request)
        content, calls = (None, [(tool, content)]) if tool else (json.dumps(content), calls)
    message = {"role": "assistant", "content": content, "refusal": reply.refusal}
    if calls:
        message["tool_calls"] = [
            {"id": f"call_{number}_{i}", "type": "function", "function": {"name": name, "arguments": json.dumps(args)}}
            for i, (name, args) in enumerate(calls)
        ]
    finish_reason = None if reply.dropped else reply.finish_reason or ("tool_calls" if calls else "stop")
    return {
        "id": f"chatcmpl-{number}",
        "object": "chat.completion",
        "created": 0,
        "model": request["model"],
        "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}],
        "usage": {
            "prompt_tokens": reply.prompt_tokens,
            "completion_tokens": reply.completion_tokens,
            "total_tokens": reply.prompt_tokens + reply.completion_tokens,
        },
    }


def _forced_tool(request):
    choice = request.get("tool_choice")
    if choice == "required":
        choice = request["tools"][0]
    return choice["function"]["name"] if isinstance(choice, dict) else None


def _chunks(completion, request):
    (choice,) = completion["choices"]
    envelope = {**completion, "object": "chat.completion.chunk", "usage": None}
    for delta in _deltas(choice["message"]):
        yield {**envelope, "choices": [{"index": 0, "delta": delta, "finish_reason": None}]}
    yield {**envelope, "choices": [{"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}]}
    if request.get("stream_options", {}).get("include_usage"):
        yield {**envelope, "choices": [], "usage": completion["usage"]}


def _deltas(message):
    yield {"role": "assistant"}
    for field in ("content", "refusal"):
        for piece in _pieces(message[field] or ""):
            yield {field: piece}
    for index, call in enumerate(message.get("tool_calls", [])):
        yield {"tool_calls": [{**call, "index": index, "function": {**call["function"], "arguments": ""}}]}
        for piece in _pieces(call["function"]["arguments"]):
            yield {"tool_calls": [{"index": index, "function": {"arguments": piece}}]}


def _pieces(text, size=8):
    return [text[start : start + size] for start in range(0, len(text), size)]
