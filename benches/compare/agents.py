"""Alala and pi, each with a scratch home and set to use the scripted model."""

import json
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from compare.model import ScriptedModel, calls, says
from compare.protocols import CHAT, Protocol
from compare.timing import Cost, measure

QUESTION = "What do the files say?"
ANSWER = "They are filler"
CONTEXT_WINDOW = 100_000_000  # so that neither side compacts


@dataclass(frozen=True)
class Document:
    """A file to read, by its path from the working folder, and a word that only it holds."""

    path: str
    marker: str


@dataclass(frozen=True)
class Agent:
    name: str
    model: ScriptedModel
    folder: Path
    environment: dict[str, str]
    command: Callable[[str], list[str]]  # from the attached file or folder
    read_tool: str

    def play(self, attached: str, replies: list[bytes]) -> tuple[Cost, str]:
        """Ask one question in a new process, with the model giving these replies."""
        self.model.replies.extend(replies)
        result = measure(self.command(attached), self.folder, self.environment)
        if self.model.replies:
            sys.exit(f"error: {self.name} stopped {len(self.model.replies)} replies early")
        return result

    def read(self, attached: str, documents: list[Document]) -> Cost:
        """Read each document in a step of its own and answer. Fails unless that really happened."""
        steps = [
            calls(f"call_{number}", self.read_tool, {"path": document.path})
            for number, document in enumerate(documents)
        ]
        cost, output = self.play(attached, [*steps, says(f"{ANSWER} [1].")])
        results = self.model.tool_results()
        if len(results) != len(documents):
            sys.exit(f"error: {self.name} sent {len(results)} results for {len(documents)} calls")
        for document, result in zip(documents, results, strict=True):
            if document.marker not in result:
                sys.exit(f"error: {self.name} did not read {document.path}: {result[:500]}")
        if ANSWER not in output:
            sys.exit(f"error: {self.name} did not print the answer: {output[:500]}")
        return cost


def alala(model: ScriptedModel, scratch: Path, protocol: Protocol = CHAT) -> Agent:
    home = scratch / "alala"
    home.mkdir()
    (home / "config.toml").write_text(f"""\
model = "mock/m"

[providers.mock]
protocol = "{protocol.name}"
base_url = "{model.base_url}"
context_window = {CONTEXT_WINDOW}

[limits]
explore_steps = 300
""")
    binary = str(Path(os.environ["ALALA_BIN"]).resolve())
    return Agent(
        name="Alala",
        model=model,
        folder=scratch,
        environment={"HOME": str(home), "ALALA_HOME": str(home), "ALALA_CACHE": f"{home}/cache"},
        command=lambda attached: [binary, "ask", QUESTION, "--file", attached],
        read_tool="files_read",
    )


def pi(model: ScriptedModel, scratch: Path, protocol: Protocol = CHAT) -> Agent:
    home = scratch / "pi"
    home.mkdir()
    provider = {
        "baseUrl": model.base_url,
        "api": protocol.name_in_pi,
        "apiKey": "unused",
        "models": [{"id": "m", "contextWindow": CONTEXT_WINDOW}],
    }
    (home / "models.json").write_text(json.dumps({"providers": {"mock": provider}}))
    program = [os.environ["BENCH_NODE"], os.environ["BENCH_PI"], "--offline"]
    return Agent(
        name="pi",
        model=model,
        folder=scratch,
        environment={
            "HOME": str(home),
            "PATH": os.defpath,
            "PI_CODING_AGENT_DIR": str(home),
            "PI_OFFLINE": "1",
            "PI_TELEMETRY": "0",
        },
        command=lambda _: [*program, "--provider", "mock", "--model", "m", "-p", QUESTION],
        read_tool="read",
    )
