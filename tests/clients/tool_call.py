"""Streams a tool call with OpenAI's client, answers it, and prints what came back."""

import json
import sys

from openai import AuthenticationError, OpenAI
from openai.types.chat import ChatCompletionFunctionToolParam, ChatCompletionMessageParam

url, key, model = sys.argv[1:]
client = OpenAI(base_url=url, api_key=key, max_retries=0)
schema: dict[str, object] = {"type": "object", "properties": {"path": {"type": "string"}}}
tools: list[ChatCompletionFunctionToolParam] = [
    {"type": "function", "function": {"name": "read", "parameters": schema}}
]
messages: list[ChatCompletionMessageParam] = [{"role": "user", "content": "What is in it?"}]

with client.chat.completions.stream(
    model=model, messages=messages, tools=tools, stream_options={"include_usage": True}
) as stream:
    first = stream.get_final_completion()
[call] = first.choices[0].message.tool_calls or []
messages.append(
    {
        "role": "assistant",
        "tool_calls": [
            {
                "id": call.id,
                "type": "function",
                "function": {"name": call.function.name, "arguments": call.function.arguments},
            }
        ],
    }
)
messages.append({"role": "tool", "tool_call_id": call.id, "content": "a twig"})
second = client.chat.completions.create(model=model, messages=messages, tools=tools)

refusal = None
try:
    client.with_options(api_key="wrong").models.list()
except AuthenticationError as error:
    refusal = error.code

report = {
    "model": first.model,
    "arguments": json.loads(call.function.arguments),
    "finish": first.choices[0].finish_reason,
    "tokens": first.usage and first.usage.total_tokens,
    "answer": second.choices[0].message.content,
    "refusal": refusal,
}
print(json.dumps(report))
