"""The CPU time of a whole process that reads a long text, or a large argument, in small deltas."""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from statistics import median

from compare.agents import Agent, alala, pi
from compare.model import ScriptedModel
from compare.protocols import GEMINI, PROTOCOLS, Protocol
from compare.report import Row
from compare.timing import interleave

ROUNDS = 5
SENTENCE = "The crow picked up a twig, trimmed it and probed the bark for grubs. "
WORDS = SENTENCE.split()
DELTAS = [f"{WORDS[number % len(WORDS)]} " for number in range(50_000)]
FILLER = (SENTENCE * 2**14)[: 2**20]
FILE = "a.txt"

Trial = Callable[[], float]


def long_text(agent: Agent, protocol: Protocol) -> Trial:
    reply = protocol.text(DELTAS)

    def trial() -> float:
        cost, output = agent.play(FILE, [reply])
        if "".join("".join(DELTAS).split()) not in "".join(output.split()):
            sys.exit(f"error: {agent.name} did not print the whole text on {protocol.name}")
        return cost.cpu_ms

    return trial


def large_argument(agent: Agent, protocol: Protocol) -> Trial:
    arguments = json.dumps({"path": FILE, "note": FILLER})
    deltas = [arguments[start : start + 20] for start in range(0, len(arguments), 20)]
    replies = [protocol.call(agent.read_tool, deltas), protocol.text(["Done."])]

    def trial() -> float:
        cost, _ = agent.play(FILE, replies)
        if FILLER.encode() not in agent.model.last_request:
            sys.exit(f"error: {agent.name} did not send the argument back on {protocol.name}")
        return cost.cpu_ms

    return trial


def run(scratch: Path) -> list[Row]:
    rows = []
    with ScriptedModel() as model:
        sides = []
        for protocol in PROTOCOLS:
            folder = scratch / protocol.name
            folder.mkdir()
            (folder / FILE).write_text(SENTENCE)
            for agent in alala(model, folder, protocol), pi(model, folder, protocol):
                sides.append((agent, protocol))

        for work, prepare in ("50,000 deltas", long_text), ("a 1 MiB argument", large_argument):
            trials = [prepare(agent, protocol) for agent, protocol in sides]
            times = [median(runs[1:]) for runs in interleave(1 + ROUNDS, *trials)]
            for protocol, ours, theirs in zip(PROTOCOLS, times[::2], times[1::2], strict=True):
                form = ""
                if prepare is large_argument:
                    form = ", whole" if protocol is GEMINI else ", in 20-byte deltas"
                rows.append(
                    Row(f"CPU for {work}{form}, {protocol.name}", "ms", ours, "pi", theirs, 20)
                )
            slowest = f"CPU for {work}, our slowest protocol"
            rows.append(Row(slowest, "ms", max(times[::2]), "our best", min(times[::2]), 0.5))
    return rows
