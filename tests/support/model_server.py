"""A scripted OpenAI-compatible server on loopback, with latency and faults. Its answers are no model's."""

import base64
import json
import random
import sys
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from scidiagedit.llm.model import Model
from scidiagedit.llm.settings import ModelSettings

INPUT_TOKENS, OUTPUT_TOKENS = 1000, 100


@dataclass
class Request:
    path: str
    headers: dict
    """With names in lower case."""
    body: dict

    @property
    def parts(self):
        """The texts and pictures (as bytes) of every message, or of a request for a picture, in order."""
        if "messages" not in self.body:
            return [self.body[name] for name in ("prompt", "image") if name in self.body] + self.body.get("image[]", [])
        contents = (message["content"] or "" for message in self.body["messages"])
        pieces = (p for content in contents for p in ([{"text": content}] if isinstance(content, str) else content))
        return [p["text"] if "text" in p else base64.b64decode(p["image_url"]["url"].split(",")[1]) for p in pieces]

    @property
    def text(self):
        return "\n".join(part for part in self.parts if isinstance(part, str))

    @property
    def images(self):
        return [part for part in self.parts if isinstance(part, bytes)]

    @property
    def tools(self):
        return [tool["function"]["name"] for tool in self.body.get("tools", ())]

    @property
    def results(self):
        """What the tool calls so far gave back."""
        return [message["content"] for message in self.body["messages"] if message["role"] == "tool"]

    @property
    def turns(self):
        """How many replies the conversation already holds."""
        return sum(message["role"] == "assistant" for message in self.body["messages"])


@dataclass
class Raw:
    """A whole HTTP response. A body that is not text is sent as JSON; a status of None drops the connection.

    A body that is an iterator gives all the bytes after the status line. A completion is streamed on request.
    """

    status: int | None
    body: object = ""
    headers: dict = field(default_factory=lambda: {"Retry-After-Ms": "1"})


def completion(content, finish="stop", usage=(INPUT_TOKENS, OUTPUT_TOKENS), **message):
    choice = {"index": 0, "finish_reason": finish, "message": {"role": "assistant", "content": content, **message}}
    counts = usage and {"prompt_tokens": usage[0], "completion_tokens": usage[1], "total_tokens": sum(usage)}
    return Raw(200, {"object": "chat.completion", "choices": [choice], "usage": counts})


def events(*sent, done=True):
    """A stream of server-sent events."""
    data = [*map(json.dumps, sent), *["[DONE]"] * done]
    return Raw(200, "".join(f"data: {each}\n\n" for each in data), {"Content-Type": "text/event-stream"})


def delta(finish=None, **fields):
    return {"choices": [{"index": 0, "delta": fields, "finish_reason": finish}]}


def _streamed(raw, request):
    """With the text and each call's arguments in two pieces, and the usage last, as OpenAI does it."""
    if not (request.body.get("stream") and isinstance(raw.body, dict) and raw.body.get("object") == "chat.completion"):
        return raw
    [choice] = raw.body["choices"]
    first, rest = dict(choice["message"]), []
    if isinstance(text := first["content"], str):
        first["content"] = text[: len(text) // 2]
        rest.append(delta(content=text[len(text) // 2 :]))
    for index, call in enumerate(first.pop("tool_calls", ())):
        arguments = call["function"]["arguments"]
        start, *ends = (arguments[:3], arguments[3:]) if isinstance(arguments, str) else (arguments,)
        rest.append(delta(tool_calls=[{**call, "index": index, "function": {**call["function"], "arguments": start}}]))
        rest += [delta(tool_calls=[{"index": index, "function": {"arguments": end}}]) for end in ends]
    usage = [{"choices": [], "usage": raw.body["usage"]}] * ("stream_options" in request.body)
    return events(delta(**first), *rest, delta(choice["finish_reason"]), *usage)


def calls(*wanted, text=None):
    """A reply that calls tools, each given as (name, arguments). Arguments that are text are sent as they are."""
    functions = [{"name": name, "arguments": a if isinstance(a, str) else json.dumps(a)} for name, a in wanted]
    listed = [{"id": f"call_{n}", "type": "function", "function": function} for n, function in enumerate(functions)]
    return completion(text, finish="tool_calls", tool_calls=listed)


def error(status, message, code=None, param=None):
    return Raw(status, {"error": {"message": message, "code": code, "param": param}})


FAULTS = {
    "429": error(429, "Rate limit reached", "rate_limit_exceeded"),
    "500": error(500, "The server had an error"),
    "cut-off": completion('{"reasoning": "The first', finish="length"),
    "html": Raw(200, "<html><body>Just a moment...</body></html>"),
    "truncated": Raw(200, '{"choices": [{"message": {"content": "Ye'),
    "error-in-200": Raw(200, {"error": {"message": "Provider returned an error", "code": 502}}),
    "dropped": Raw(None),
    "refusal": completion(None, refusal="I can't help with that."),
    "empty": completion(""),
    "bad-key": error(401, "Incorrect API key provided", "invalid_api_key"),
    "no-credit": error(429, "You exceeded your current quota", "insufficient_quota"),
    "no-model": error(404, "The model does not exist", "model_not_found"),
}
PASSING_FAULTS = ("429", "500", "cut-off", "html")


def together(count, answer):
    """An `answer` that holds its first `count` requests until all of them have come, however slow the machine."""
    places, everyone = iter(range(count)), threading.Barrier(count, timeout=120)

    def held(request):
        if next(places, None) is not None:
            everyone.wait()
        return answer(request)

    return held


class ModelServer:
    """Use in a `with` block.

    `answer` is a reply, or a function from a `Request` to one. A reply is text, a dict (sent as JSON text), the bytes
    of a picture, or a `Raw`. The replies in `first` are sent before any other. After them, a share `fault_rate` of
    requests get one of `PASSING_FAULTS`. With `record=False`, requests are only counted. With `streams=False`, a
    request for a stream is answered whole.
    """

    def __init__(self, answer="ok", *, first=(), latency=0.0, fault_rate=0.0, seed=0, record=True, streams=True):
        self.answer, self.first, self.latency, self.fault_rate = answer, list(first), latency, fault_rate
        self.requests, self.calls, self.most_at_once = [], 0, 0
        self._record, self._streams, self._at_once = record, streams, 0
        self._random, self._lock = random.Random(seed), threading.Lock()
        self._http = _Server(("127.0.0.1", 0), _Handler)
        self._http.respond = self._respond
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._http.shutdown()
        self._http.server_close()

    @property
    def environment(self):
        """The variables that point every role at this server."""
        return {"OPENAI_BASE_URL": self.url, "OPENAI_API_KEY": "sk-scripted-server-key"}

    def model(self, name="scripted", *, budget=None, cache=True, **settings):
        return Model(ModelSettings(name, self.url, **settings), budget, cache=cache)

    def _respond(self, request):
        with self._lock:
            self.calls += 1
            self.requests += [request] * self._record
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
            reply = self.first.pop(0) if self.first else self.answer
            if reply is self.answer and self._random.random() < self.fault_rate:
                reply = FAULTS[self._random.choice(PASSING_FAULTS)]
        try:
            time.sleep(self.latency)
            if not _answers_every_call(request.body.get("messages", ())):
                return error(400, "Each tool call must be followed by one tool message with its id")
            raw = _as_raw(reply(request) if callable(reply) else reply)
            return _streamed(raw, request) if self._streams else raw
        finally:
            with self._lock:
                self._at_once -= 1


def _answers_every_call(messages):
    waiting = []
    for message in messages:
        if message["role"] == "tool":
            if message["tool_call_id"] not in waiting or not isinstance(message["content"], str):
                return False
            waiting.remove(message["tool_call_id"])
        elif waiting:
            return False
        else:
            waiting = [call["id"] for call in message.get("tool_calls", ())]
    return not waiting


def _as_raw(reply):
    if isinstance(reply, bytes):
        usage = {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS}
        return Raw(200, {"data": [{"b64_json": base64.b64encode(reply).decode()}], "usage": usage})
    return reply if isinstance(reply, Raw) else completion(reply if isinstance(reply, str) else json.dumps(reply))


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        headers = {name.lower(): value for name, value in self.headers.items()}
        body = _fields(headers["content-type"], self.rfile.read(int(headers["content-length"])))
        raw = self.server.respond(Request(self.path, headers, body))
        if raw.status is None:
            self.close_connection = True
            return
        if isinstance(raw.body, Iterator):
            self.close_connection = True
            self.wfile.write(b"HTTP/1.1 %d Scripted\r\n" % raw.status)
            for piece in raw.body:
                self.wfile.write(piece)
            return
        data = (raw.body if isinstance(raw.body, str) else json.dumps(raw.body)).encode()
        self.send_response(raw.status)
        kind = "text/html" if data.startswith(b"<") else "application/json"
        for name, value in {"Content-Type": kind, "Content-Length": len(data), **raw.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *arguments):
        pass


def _fields(content_type, data):
    if content_type.startswith("application/json"):
        return json.loads(data)
    form = message_from_bytes(f"Content-Type: {content_type}\r\n\r\n".encode() + data, policy=policy.HTTP)
    fields = {}
    for part in form.iter_parts():
        value = part.get_payload(decode=True)
        is_picture = part.get_content_maintype() == "image"
        name = part.get_param("name", header="content-disposition")
        if name.endswith("[]"):
            fields.setdefault(name, []).append(value)
        else:
            fields[name] = value if is_picture else value.decode()
    return fields
