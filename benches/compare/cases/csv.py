"""Loading a large CSV file and grouping it, beside the `sqlite3` program."""

import shutil
import sys
from functools import partial
from pathlib import Path
from random import Random

from compare.agents import Agent, alala
from compare.model import ScriptedModel, calls, says
from compare.report import Row
from compare.timing import Cost, interleave, measure, median_cost

ROUNDS = 5
SMALL, LARGE = 100_000, 1_000_000
QUERY = "SELECT station, count(*), sum(visits), avg(rain) FROM t1 GROUP BY station ORDER BY 1"
SCHEMA = "CREATE TABLE t1 (station TEXT, day TEXT, year INTEGER, visits INTEGER, rain REAL)"


def write_table(file: Path, rows: int) -> list[str]:
    """Gives the first cells of the query's first row."""
    random, count, total = Random(1), 0, 0
    with file.open("w") as table:
        table.write("station,day,year,visits,rain\n")
        for _ in range(rows):
            station, year = random.randrange(200), random.randrange(1950, 2025)
            day = f"{year}-{random.randint(1, 12):02}-{random.randint(1, 28):02}"
            visits, rain = random.randrange(100_000), random.uniform(0, 500)
            table.write(f"station-{station:03},{day},{year},{visits},{rain:.2f}\n")
            if station == 0:
                count, total = count + 1, total + visits
    return ["station-000", str(count), str(total)]


def with_alala(agent: Agent, file: str, expected: list[str]) -> Cost:
    read = calls("read", "files_read", {"path": file})
    group = calls("group", "query_tables", {"sql": QUERY})
    cost, _ = agent.play(file, [read, group, says("They are grouped [2].")])
    if " | ".join(expected) not in (result := agent.model.tool_results()[-1]):
        sys.exit(f"error: Alala did not group {file}: {result[:500]}")
    return cost


def with_sqlite(scratch: Path, file: str, expected: list[str]) -> Cost:
    program = shutil.which("sqlite3") or sys.exit("error: install sqlite3 to run this benchmark")
    database = scratch / "peer.db"
    database.unlink(missing_ok=True)
    command = [program, str(database), SCHEMA, f".import --csv --skip 1 {file} t1", QUERY]
    cost, output = measure(command, scratch, {"HOME": str(scratch)})
    if not output.startswith("|".join(expected)):
        sys.exit(f"error: sqlite3 did not group {file}: {output[:500]}")
    return cost


def run(scratch: Path) -> list[Row]:
    few, many = write_table(scratch / "small.csv", SMALL), write_table(scratch / "large.csv", LARGE)
    with ScriptedModel() as model:
        agent = alala(model, scratch)
        with_alala(agent, "small.csv", few)  # fills its cache
        samples = interleave(
            ROUNDS,
            partial(with_alala, agent, "small.csv", few),
            partial(with_alala, agent, "large.csv", many),
            partial(with_sqlite, scratch, "large.csv", many),
        )

    small, ours, theirs = map(median_cost, samples)
    growth = LARGE // SMALL
    scaled = f"{growth} times Alala's at {SMALL:,} rows"
    return [
        Row(f"Load and group {LARGE:,} CSV rows", "ms", ours.wall_ms, "sqlite3", theirs.wall_ms, 1),
        Row("Its CPU time", "ms", ours.cpu_ms, "sqlite3", theirs.cpu_ms),
        Row("Its peak memory", "MiB", ours.peak_mib, "sqlite3", theirs.peak_mib),
        Row("Growth of its time", "ms", ours.wall_ms, scaled, growth * small.wall_ms, 1),
        Row("Growth of its CPU time", "ms", ours.cpu_ms, scaled, growth * small.cpu_ms),
        Row("Growth of its memory", "MiB", ours.peak_mib, scaled, growth * small.peak_mib, 1),
    ]
