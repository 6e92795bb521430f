"""Checking an answer against a table of 100,000 cells, beside loading that table."""

import sys
from functools import partial
from pathlib import Path
from random import Random

from compare.agents import Agent, alala
from compare.model import ScriptedModel, calls, says
from compare.report import Row
from compare.timing import Cost, interleave, median_cost

ROUNDS = 21
ROWS, FIGURES = 20_000, 20
COLUMNS = ["station", "year", "visits", "rain", "wind"]


def write_table(file: Path, rows: int) -> list[list[str]]:
    random = Random(1)
    table = [
        [
            f"station-{row // 50}",
            str(1975 + row % 50),
            str(random.randrange(10_000, 100_000)),
            f"{random.uniform(0, 500):.2f}",
            f"{random.uniform(0, 30):.1f}",
        ]
        for row in range(rows)
    ]
    file.write_text("".join(f"{','.join(row)}\n" for row in [COLUMNS, *table]))
    return table


def answer(agent: Agent, file: str, text: str, expected: str) -> Cost:
    cost, output = agent.play(file, [calls("read", "files_read", {"path": file}), says(text)])
    if expected not in output:
        sys.exit(f"error: Alala did not say {expected!r}: {output[-500:]}")
    return cost


def run(scratch: Path) -> list[Row]:
    write_table(scratch / "tiny.csv", 1)
    table = write_table(scratch / "table.csv", ROWS)
    claims = {
        row + 1: f"In {table[row][1]}, rain at {table[row][0]} was {table[row][3]}"
        for row in range(0, ROWS, ROWS // FIGURES)
    }
    by_cell = "\n".join(f"{claim} [1:{row}:rain]." for row, claim in claims.items())
    # With only the source cited, the check searches the table for each cell: its slow path.
    plainly = "\n".join(f"{claim} [1]." for claim in claims.values())

    with ScriptedModel() as model:
        ask = partial(answer, alala(model, scratch))
        start = partial(ask, "tiny.csv", "It is read [1].", "It is read")
        start()  # fills its cache
        samples = interleave(
            ROUNDS,
            start,
            partial(ask, "table.csv", "It is read [1].", "It is read"),
            partial(ask, "table.csv", by_cell, f"{FIGURES} match"),
            partial(ask, "table.csv", plainly, f"{FIGURES} match"),
        )

    started, loaded, *checked = (median_cost(costs).cpu_ms for costs in samples)
    work = f"CPU to check {FIGURES} figures against {ROWS * len(COLUMNS):,} cells"
    return [
        Row(f"{work}, citing {kind}", "ms", cost - loaded, "loading them", loaded - started, 1)
        for kind, cost in zip(["cells", "only the source"], checked, strict=True)
    ]
