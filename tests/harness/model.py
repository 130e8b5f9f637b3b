"""A scripted OpenAI-compatible server that remembers what it was asked."""

import json
import re
import threading
import uuid
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from .waiting import TIMEOUT, wait_for


@dataclass
class Reply:
    text: str | None = None
    reasoning: str | None = None
    calls: tuple = ()
    status: int = 200
    finish: str = "stop"
    prompt_tokens: int | None = None
    #: Some gateways put the completion inside JSON of their own.
    wrapped: bool = False
    #: The reply is held back until this is set, or the server closes.
    until: threading.Event | None = None


def call(tool, /, **arguments):
    return Reply(calls=((tool, arguments),), finish="tool_calls")


def failure(status, message="scripted failure"):
    return Reply(message, status=status)


def hang():
    return Reply("too late", until=threading.Event())


def text_of(message):
    content = message.get("content") or ""
    if isinstance(content, list):
        return " ".join(part.get("text", "") for part in content)
    return content


@dataclass(eq=False)
class Request:
    body: dict
    path: str
    headers: dict

    @property
    def messages(self):
        return self.body["messages"]

    @property
    def tools(self):
        return {tool["function"]["name"]: tool["function"] for tool in self.body.get("tools", [])}

    @property
    def is_chat(self):
        """Whether the agent sent it. Titles, notes and lessons are asked for without tools."""
        return bool(self.tools)

    @property
    def text(self):
        return "\n".join(map(text_of, self.messages))

    @property
    def prompt(self):
        """The latest user message, with whatever was injected into it."""
        return text_of(self._turn[0])

    @property
    def tool_results(self):
        return [text_of(message) for message in self._turn if message["role"] == "tool"]

    @property
    def step(self):
        """How many replies the model has already given in this turn."""
        return sum(message["role"] == "assistant" for message in self._turn)

    @property
    def _turn(self):
        users = [at for at, message in enumerate(self.messages) if message["role"] == "user"]
        return self.messages[max(users, default=0) :]


class Model:
    """A reply is a string, a `Reply`, or a function from the `Request` to either.

    The rule added last wins. Patterns are regular expressions.
    """

    def __init__(self):
        self.requests = []
        self._rules = []
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def on_chat(self, pattern, *replies):
        """Script the steps of every turn whose user message matches."""

        def rule(request):
            if request.is_chat and re.search(pattern, request.prompt, re.S):
                return replies[request.step] if request.step < len(replies) else None
            return None

        self._rules.append(rule)

    def on_side(self, pattern, *replies):
        """Answer matching requests without tools in order; the last reply repeats."""
        remaining = list(replies)

        def rule(request):
            if not request.is_chat and re.search(pattern, request.text, re.S):
                return remaining.pop(0) if len(remaining) > 1 else remaining[0]
            return None

        self._rules.append(rule)

    def side_requests(self, pattern=""):
        return [r for r in self.requests if not r.is_chat and re.search(pattern, r.text, re.S)]

    def wait_for_side(self, pattern):
        return wait_for(lambda: self.side_requests(pattern), f"a request with {pattern!r}")[-1]

    def close(self):
        self._closed.set()
        self._server.shutdown()
        self._server.server_close()

    def answer(self, request):
        with self._lock:
            self.requests.append(request)
            scripted = (rule(request) for rule in reversed(self._rules))
            fallback = f"Scripted {'reply' if request.is_chat else 'aside'} {len(self.requests)}"
            reply = next((reply for reply in scripted if reply is not None), fallback)
        reply = reply(request) if callable(reply) else reply
        reply = Reply(reply) if isinstance(reply, str) else reply
        if reply.until:
            wait_for(lambda: reply.until.is_set() or self._closed.is_set(), "release", 5 * TIMEOUT)
        return reply


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        if self.path == "/v1/models":
            self._send(200, {"object": "list", "data": [{"id": "scripted", "object": "model"}]})
        else:
            self._refuse(404, "not found")

    def do_POST(self):
        raw = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if not self.path.endswith("/chat/completions"):
            self._refuse(404, "not found")
            return
        request = Request(
            json.loads(raw), self.path, {k.lower(): v for k, v in self.headers.items()}
        )
        reply = self.server.model.answer(request)
        if reply.status != 200:
            self._refuse(reply.status, reply.text)
            return
        tokens = reply.prompt_tokens or len(raw) // 4
        usage = {"prompt_tokens": tokens, "completion_tokens": 7, "total_tokens": tokens + 7}
        envelope = {"id": uuid.uuid4().hex, "created": 0, "model": request.body.get("model")}
        choice = {"index": 0, "finish_reason": reply.finish}
        if request.body.get("stream"):
            envelope["object"] = "chat.completion.chunk"
            chunks = [
                {**envelope, "choices": [{"index": 0, "delta": _message(request, reply)}]},
                {**envelope, "choices": [{**choice, "delta": {}}]},
                {**envelope, "choices": [], "usage": usage},
            ]
            events = "".join(f"data: {data}\n\n" for data in [*map(json.dumps, chunks), "[DONE]"])
            self._send(200, events, "text/event-stream")
        else:
            choices = [{**choice, "message": _message(request, reply)}]
            body = {**envelope, "object": "chat.completion", "choices": choices, "usage": usage}
            self._send(200, {"success": True, "data": body} if reply.wrapped else body)

    def _refuse(self, status, message):
        self._send(status, {"error": {"message": message}})

    def _send(self, status, body, content_type="application/json"):
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        try:
            self.send_response(status)
            self.send_header("Content-Type", content_type)
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)
        except ConnectionError:
            self.close_connection = True  # The client gave up, as some tests intend.


def _message(request, reply):
    message = {"role": "assistant", "content": reply.text}
    if reply.reasoning:
        message["reasoning_content"] = reply.reasoning
    if reply.calls:
        message["tool_calls"] = [
            {
                "index": index,
                "id": f"call_{uuid.uuid4().hex}",
                "type": "function",
                "function": _invocation(request, tool, arguments),
            }
            for index, (tool, arguments) in enumerate(reply.calls)
        ]
    return message


def _invocation(request, tool, arguments):
    # Hermes 0.22 keeps most tools behind this one.
    if tool not in request.tools and "tool_call" in request.tools:
        tool, arguments = "tool_call", {"calls": [{"name": tool, "arguments": arguments}]}
    return {"name": tool, "arguments": json.dumps(arguments)}
