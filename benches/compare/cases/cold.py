"""A cold process answers one question with one tool call, which reads a 2 KB table."""

from pathlib import Path

from compare.agents import Document, alala, pi
from compare.model import ScriptedModel
from compare.report import Row
from compare.timing import interleave, median_cost

ROUNDS = 15


def run(scratch: Path) -> list[Row]:
    table = Document("a.csv", marker="station-000")
    rows = [f"station-{row:03},{1925 + row},{100 + row}\n" for row in range(97)]
    (scratch / table.path).write_text("".join(["place,year,rain\n", *rows]))

    with ScriptedModel() as model:
        us, them = alala(model, scratch), pi(model, scratch)
        our_runs, their_runs = interleave(
            1 + ROUNDS, lambda: us.read(table.path, [table]), lambda: them.read(table.path, [table])
        )

    ours, theirs = median_cost(our_runs[1:]), median_cost(their_runs[1:])
    first = "The very first run, with an empty cache (one run)"
    return [
        Row("Cold question with one tool call", "ms", ours.wall_ms, "pi", theirs.wall_ms, 30),
        Row("Its peak memory", "MiB", ours.peak_mib, "pi", theirs.peak_mib, 4),
        Row(first, "ms", our_runs[0].wall_ms, "pi", their_runs[0].wall_ms),
    ]
