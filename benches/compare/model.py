"""An instant OpenAI-compatible model on loopback, so that only the agent is timed."""

import json
import threading
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Self


def stream(deltas: Iterable[Mapping[str, object]], finish_reason: str) -> bytes:
    """A whole streamed reply, encoded before any clock starts."""
    choices: list[dict[str, object]] = [{"delta": {"role": "assistant"}}]
    choices += [{"delta": delta} for delta in deltas]
    choices.append({"delta": {}, "finish_reason": finish_reason})
    envelope = {"id": "reply", "object": "chat.completion.chunk", "model": "m"}
    events = [json.dumps(envelope | {"choices": [{"index": 0} | choice]}) for choice in choices]
    return "".join(f"data: {event}\n\n" for event in [*events, "[DONE]"]).encode()


def says(text: str) -> bytes:
    return stream([{"content": text}], "stop")


def calls(call_id: str, tool: str, arguments: Mapping[str, object]) -> bytes:
    function = {"name": tool, "arguments": json.dumps(arguments)}
    call = {"index": 0, "id": call_id, "type": "function", "function": function}
    return stream([{"tool_calls": [call]}], "tool_calls")


EMPTY_REVIEW = calls("review", "submit_review", {"figures": []})


class ScriptedModel(ThreadingHTTPServer):
    """Gives its replies in order, calling any that is a function when its turn comes.

    It parses no request while the agent is running. A request that offers `submit_review` consumes
    no reply: its body goes to `review`, which returns the stream, or None to refuse it.
    """

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.base_url = f"http://127.0.0.1:{self.server_port}/v1"
        self.replies: deque[bytes | Callable[[], bytes]] = deque()
        self.review: Callable[[bytes], bytes | None] = lambda _: EMPTY_REVIEW
        self.last_request = b""
        self.api_reply = b""  # for any GET, so that it can stand in for a plugin's API too

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def tool_results(self) -> list[str]:
        """What the agent's tools returned, according to its last request."""
        messages = json.loads(self.last_request)["messages"]
        return [str(message["content"]) for message in messages if message["role"] == "tool"]


class Handler(BaseHTTPRequestHandler):
    server: ScriptedModel
    protocol_version = "HTTP/1.1"  # keeps connections alive
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if b'"name":"submit_review"' in body:
            self.send_review(self.server.review(body))
            return
        self.server.last_request = body
        if not self.server.replies:
            self.send_error(400, "The agent sent more requests than the script has replies")
            return
        step = self.server.replies.popleft()
        self.reply("text/event-stream", step() if callable(step) else step)

    def do_GET(self) -> None:
        self.reply("application/json", self.server.api_reply)

    def log_message(self, *_: object) -> None:
        """A refusal is reported by the agent that gets it."""

    def send_review(self, review: bytes | None) -> None:
        if review is None:
            self.send_error(400, "The scripted model does not review")
        else:
            self.reply("text/event-stream", review)

    def reply(self, kind: str, body: bytes) -> None:
        head = f"HTTP/1.1 200 OK\r\nContent-Type: {kind}\r\nContent-Length: {len(body)}\r\n\r\n"
        self.wfile.write(head.encode() + body)
