"""The CPU time of one step in a long loop, each step reading another 2 KB file."""

from functools import partial
from pathlib import Path
from statistics import median

from compare.agents import Agent, Document, alala, pi
from compare.model import ScriptedModel
from compare.report import Row
from compare.timing import interleave

ROUNDS = 5
STEPS = 200
FOLDER = "notes"
FILLER = "The crow picked up a twig, trimmed it and probed the bark for grubs. " * 29


def write_note(scratch: Path, number: int) -> Document:
    # The marker comes last, so a side that cuts its results short fails the check.
    note = Document(f"{FOLDER}/{number:03}.txt", marker=f"marker{number:03}")
    (scratch / note.path).write_text(f"{FILLER}{note.marker}\n")
    return note


def cpu_per_step(agent: Agent, notes: list[Document]) -> float:
    """Subtracting a one-step run leaves out the cost of starting."""
    short, long = agent.read(FOLDER, notes[:1]), agent.read(FOLDER, notes)
    return (long.cpu_ms - short.cpu_ms) / (len(notes) - 1)


def run(scratch: Path) -> list[Row]:
    (scratch / FOLDER).mkdir()
    notes = [write_note(scratch, number) for number in range(STEPS)]

    with ScriptedModel() as model:
        agents = alala(model, scratch), pi(model, scratch)
        for agent in agents:
            agent.read(FOLDER, notes[:1])  # fills its caches
        ours, theirs = interleave(ROUNDS, *(partial(cpu_per_step, a, notes) for a in agents))

    work = f"CPU for a step of a {STEPS}-step loop with 2 KB results"
    return [Row(work, "ms", median(ours), "pi", median(theirs), 10)]
