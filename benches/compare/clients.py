"""Alala's interfaces that stay open, each used as its real client uses it."""

import json
import os
import pty
import select
import subprocess
import sys
import termios
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from typing import IO
from urllib.parse import urlsplit

from compare.agents import Agent

PATIENCE_SECONDS = 120


@contextmanager
def started(agent: Agent, *arguments: str, terminal: int | None = None) -> Iterator["Process"]:
    stream = subprocess.PIPE if terminal is None else terminal
    with subprocess.Popen(
        [agent.command("")[0], *arguments],
        cwd=agent.folder,
        env=agent.environment | {"TERM": "xterm-256color"},
        stdin=stream,
        stdout=stream,
        stderr=subprocess.DEVNULL if terminal is None else terminal,
    ) as child:
        try:
            yield child
        finally:
            child.terminate()


Process = subprocess.Popen[bytes]


@dataclass(frozen=True)
class Server:
    """`alala serve`, without the browser."""

    host: str
    token: str

    def fetch(self, path: str, body: object = None) -> bytes:
        sent = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        connection = HTTPConnection(self.host, timeout=PATIENCE_SECONDS)
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        connection.request("GET" if sent is None else "POST", path, sent, headers)
        response = connection.getresponse()
        if response.status >= 300:
            sys.exit(f"error: {path} gave {response.read()!r}")
        return response.read()

    def ask(self, question: str, uploads: list[str]) -> bytes:
        """Follow a turn to its end as the page does, and return the finished page."""
        path = json.loads(self.fetch("/ui/messages", {"text": question, "uploads": uploads}))["go"]
        while True:
            page = self.fetch(f"/ui{path}")
            stamp = page.split(b'data-stamp="')[1].split(b'"')[0].decode()
            if stamp.endswith("ended"):
                return page
            self.fetch(f"/ui/events?conversation={path[3:]}&stamp={stamp}&version=0&stay=true")


@contextmanager
def server(agent: Agent) -> Iterator[Server]:
    with started(agent, "serve", "--port", "0", "--json") as child:
        assert child.stdout
        printed = json.loads(child.stdout.readline())
        yield Server(urlsplit(printed["url"]).netloc, printed["token"])


@dataclass(frozen=True)
class Mcp:
    requests: IO[bytes]
    replies: IO[bytes]

    def send(self, method: str, **fields: object) -> None:
        line = json.dumps({"jsonrpc": "2.0", "method": method, **fields})
        self.requests.write(f"{line}\n".encode())
        self.requests.flush()

    def request(self, method: str, parameters: Mapping[str, object]) -> bytes:
        self.send(method, id=1, params=parameters)
        return self.replies.readline()

    def call(self, tool: str, arguments: Mapping[str, object]) -> bytes:
        return self.request("tools/call", {"name": tool, "arguments": arguments})


@contextmanager
def mcp(agent: Agent, attached: str) -> Iterator[Mcp]:
    with started(agent, "mcp", "--file", attached) as child:
        assert child.stdin and child.stdout
        client, name = Mcp(child.stdin, child.stdout), {"name": "bench", "version": "1"}
        opening = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": name}
        client.request("initialize", opening)
        client.send("notifications/initialized")
        yield client


@dataclass(frozen=True)
class Chat:
    terminal: int

    def enter(self, *lines: str) -> bytes:
        """Type each line at the prompt, and return what is shown until the prompt is back."""
        shown = b""
        for line in lines:
            os.write(self.terminal, f"{line}\r".encode())
            shown += self.until_prompt()
        return shown

    def until_prompt(self) -> bytes:
        """The editor asks where the cursor is whenever it starts a new line."""
        shown = bytearray()
        while not shown.endswith(b"\x1b[6n"):
            if not select.select([self.terminal], [], [], PATIENCE_SECONDS)[0]:
                sys.exit(f"error: the chat's prompt did not come back: {bytes(shown[-500:])!r}")
            shown += os.read(self.terminal, 65536)
        os.write(self.terminal, b"\x1b[40;1R")
        return bytes(shown)


@contextmanager
def chat(agent: Agent) -> Iterator[Chat]:
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (40, 100))
    with started(agent, terminal=theirs):
        os.close(theirs)
        opened = Chat(ours)
        opened.until_prompt()
        yield opened
    os.close(ours)
