"""A streamed text and a streamed call in each of the four protocols, framed as the vendors do."""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from compare.model import stream

Json = Mapping[str, object]


@dataclass(frozen=True)
class Protocol:
    name: str
    name_in_pi: str
    text: Callable[[list[str]], bytes]  # from its deltas
    call: Callable[[str, list[str]], bytes]  # from the tool's name and the deltas of its arguments


def typed(events: Iterable[Json]) -> bytes:
    return "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events).encode()


def chat_text(deltas: list[str]) -> bytes:
    return stream(({"content": delta} for delta in deltas), "stop")


def chat_call(tool: str, deltas: list[str]) -> bytes:
    calls: list[Json] = [{"index": 0, "id": "c", "type": "function", "function": {"name": tool}}]
    calls += [{"index": 0, "function": {"arguments": delta}} for delta in deltas]
    return stream(({"tool_calls": [call]} for call in calls), "tool_calls")


def anthropic(block: Json, deltas: Iterable[Json], reason: str) -> bytes:
    usage = {"input_tokens": 1, "output_tokens": 1}
    return typed(
        [
            {"type": "message_start", "message": {"id": "reply", "model": "m", "usage": usage}},
            {"type": "content_block_start", "index": 0, "content_block": block},
            *({"type": "content_block_delta", "index": 0, "delta": delta} for delta in deltas),
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
            {"type": "message_stop"},
        ]
    )


def anthropic_text(deltas: list[str]) -> bytes:
    pieces = ({"type": "text_delta", "text": delta} for delta in deltas)
    return anthropic({"type": "text", "text": ""}, pieces, "end_turn")


def anthropic_call(tool: str, deltas: list[str]) -> bytes:
    pieces = ({"type": "input_json_delta", "partial_json": delta} for delta in deltas)
    return anthropic({"type": "tool_use", "id": "c", "name": tool, "input": {}}, pieces, "tool_use")


def responses(item: Json, field: str, whole: object, kind: str, deltas: list[str]) -> bytes:
    start, done = {**item, field: [] if field == "content" else ""}, {**item, field: whole}
    delta_event = {"type": f"response.{kind}.delta", "item_id": item["id"], "output_index": 0}
    return typed(
        [
            {"type": "response.created", "response": {"id": "reply"}},
            {"type": "response.output_item.added", "output_index": 0, "item": start},
            *({**delta_event, "delta": delta} for delta in deltas),
            {"type": "response.output_item.done", "output_index": 0, "item": done},
            {"type": "response.completed", "response": {"status": "completed", "output": [done]}},
        ]
    )


def responses_text(deltas: list[str]) -> bytes:
    item = {"type": "message", "id": "msg_1", "role": "assistant"}
    content = [{"type": "output_text", "text": "".join(deltas)}]
    return responses(item, "content", content, "output_text", deltas)


def responses_call(tool: str, deltas: list[str]) -> bytes:
    item = {"type": "function_call", "id": "fc_1", "call_id": "c", "name": tool}
    return responses(item, "arguments", "".join(deltas), "function_call_arguments", deltas)


def gemini(parts: Iterable[Json]) -> bytes:
    candidates: list[Json] = [{"content": {"role": "model", "parts": [part]}} for part in parts]
    candidates.append({"finishReason": "STOP"})
    envelope = {"usageMetadata": {"promptTokenCount": 1}, "modelVersion": "m"}
    events = (json.dumps({"candidates": [candidate], **envelope}) for candidate in candidates)
    return "".join(f"data: {event}\r\n\r\n" for event in events).encode()


def gemini_text(deltas: list[str]) -> bytes:
    return gemini({"text": delta} for delta in deltas)


def gemini_call(tool: str, deltas: list[str]) -> bytes:
    """This protocol has no deltas of arguments."""
    return gemini([{"functionCall": {"name": tool, "args": json.loads("".join(deltas))}}])


CHAT = Protocol("openai-chat", "openai-completions", chat_text, chat_call)
GEMINI = Protocol("gemini", "google-generative-ai", gemini_text, gemini_call)
PROTOCOLS = [
    CHAT,
    Protocol("openai-responses", "openai-responses", responses_text, responses_call),
    Protocol("anthropic", "anthropic-messages", anthropic_text, anthropic_call),
    GEMINI,
]
