"""The official MCP client, worked by lines of JSON. Its arguments are the server's command.

It prints the server's instructions and tools, and then the result of each call that it reads.
A call marked `cancel` is cancelled when the next line comes.
"""

import json
import os
import sys

import anyio
import anyio.to_thread
from mcp import Client, StdioServerParameters


async def read_line() -> str:
    return await anyio.to_thread.run_sync(sys.stdin.readline)


def report(value: object) -> None:
    print(json.dumps(value), flush=True)


async def main() -> None:
    server = StdioServerParameters(command=sys.argv[1], args=sys.argv[2:], env=dict(os.environ))
    async with Client(server) as client:
        tools = {tool.name: tool.input_schema for tool in (await client.list_tools()).tools}
        report({"instructions": client.instructions, "tools": tools})
        while line := await read_line():
            call = json.loads(line)
            if call.get("cancel"):
                async with anyio.create_task_group() as calls:
                    calls.start_soon(client.call_tool, call["tool"], call["arguments"])
                    await read_line()
                    calls.cancel_scope.cancel()
            else:
                result = await client.call_tool(call["tool"], call["arguments"])
                report(result.model_dump(mode="json", by_alias=True))


anyio.run(main)
