"""The CPU time of streaming Markdown to a terminal, for a long answer and one ten times as long."""

import contextlib
import os
import pty
import subprocess
import sys
import termios
from functools import partial
from pathlib import Path
from statistics import median

from compare.agents import Agent, alala
from compare.model import ScriptedModel
from compare.protocols import chat_text
from compare.report import Row
from compare.timing import interleave

ROUNDS = 3
SHORT_KB, LONG_KB = 50, 500
PIECE = 16
END = "Finis"
SENTENCE = "The **crow** picked up a twig, *trimmed* it and probed the `bark` for grubs. "
# An opening, and what is then repeated. One endless block is the hard case for a renderer.
SHAPES = {
    "prose and lists": ("", f"## Tools\n\n{SENTENCE * 4}\n\n- {SENTENCE}\n- {SENTENCE}\n\n"),
    "one paragraph": ("", SENTENCE),
    "one table": ("| Bird | Habit |\n|---|---|\n", f"| crow | {SENTENCE}|\n"),
}


def reply(opening: str, repeated: str, kilobytes: int) -> bytes:
    text = f"{opening}{repeated * (kilobytes * 1000 // len(repeated))}\n\n{END}"
    return chat_text([text[at : at + PIECE] for at in range(0, len(text), PIECE)])


def cpu_ms(agent: Agent, answer: bytes) -> float:
    """Ask on a pseudo-terminal. Fails unless the answer's end was shown."""
    agent.model.replies.append(answer)
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (40, 100))
    child = subprocess.Popen(
        agent.command("."),
        cwd=agent.folder,
        env=agent.environment | {"TERM": "xterm-256color"},
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
    )
    os.close(theirs)
    shown = bytearray()
    with contextlib.suppress(OSError):  # Linux ends a pseudo-terminal with an error
        while chunk := os.read(ours, 65536):
            shown += chunk
    os.close(ours)
    _, status, usage = os.wait4(child.pid, 0)
    if status != 0 or END.encode() not in shown:
        sys.exit(f"error: the answer was not shown: {bytes(shown[-500:])!r}")
    return (usage.ru_utime + usage.ru_stime) * 1000


def run(scratch: Path) -> list[Row]:
    rows = []
    with ScriptedModel() as model:
        agent = alala(model, scratch)
        for name, shape in SHAPES.items():
            sides = (partial(cpu_ms, agent, reply(*shape, size)) for size in (0, SHORT_KB, LONG_KB))
            start, short, long = map(median, interleave(ROUNDS, *sides))
            work = f"CPU for each KB of a {LONG_KB} KB answer in a terminal: {name}"
            ours, floor = (long - start) / LONG_KB, (short - start) / SHORT_KB
            rows.append(Row(work, "ms", ours, f"{SHORT_KB} KB", floor, within=1.5))
    return rows
