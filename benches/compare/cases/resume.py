"""The CPU time to open a conversation of 5,000 messages and answer one more question."""

import json
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

from compare.agents import ANSWER, Agent, alala, pi
from compare.model import ScriptedModel, says, stream
from compare.report import Row
from compare.timing import Cost, interleave, median_cost

ROUNDS = 7
TURNS, STEPS, CALLS = 25, 33, 5
MESSAGES = TURNS * (2 + STEPS * (1 + CALLS))
FOLDER = "notes"
FILLER = "The crow picked up a twig, trimmed it and probed the bark for grubs. " * 7


def reads(agent: Agent, turn: int, step: int) -> bytes:
    def call(index: int) -> dict[str, object]:
        arguments = json.dumps({"path": f"{FOLDER}/{step}-{index}.txt"})
        function = {"name": agent.read_tool, "arguments": arguments}
        return {"index": index, "id": f"c{turn}_{step}_{index}", "function": function}

    return stream([{"tool_calls": [call(index)]} for index in range(CALLS)], "tool_calls")


def converse(agent: Agent) -> Agent:
    """Each side writes the conversation itself. Gives the agent that goes on with it."""
    resuming = replace(agent, command=lambda attached: [*agent.command(attached), "--continue"])
    for turn in range(TURNS):
        steps = [reads(agent, turn, step) for step in range(STEPS)]
        (resuming if turn else agent).play(FOLDER, [*steps, says(ANSWER)])
    return resuming


def answer(agent: Agent) -> Cost:
    cost, output = agent.play(FOLDER, [says(ANSWER)])
    sent = len(json.loads(agent.model.last_request)["messages"])
    read = sum(FILLER.strip() in result for result in agent.model.tool_results())
    if sent < MESSAGES or read != TURNS * STEPS * CALLS or ANSWER not in output:
        sys.exit(f"error: {agent.name} sent {sent} messages with {read} notes: {output[:500]}")
    return cost


def run(scratch: Path) -> list[Row]:
    (scratch / FOLDER).mkdir()
    for step in range(STEPS):
        for index in range(CALLS):
            (scratch / FOLDER / f"{step}-{index}.txt").write_text(FILLER)

    with ScriptedModel() as model:
        agents = [converse(agent(model, scratch)) for agent in (alala, pi)]
        ours, theirs = map(median_cost, interleave(ROUNDS, *(partial(answer, a) for a in agents)))

    work = f"CPU to resume {MESSAGES:,} messages and answer"
    return [Row(work, "ms", ours.cpu_ms, "pi", theirs.cpu_ms, 10)]
