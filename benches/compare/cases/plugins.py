"""A cold question with 200 plugins installed, against the same with the bundled ones alone."""

import shutil
import subprocess
from functools import partial
from pathlib import Path
from random import Random

from compare.agents import Agent, Document, alala
from compare.model import ScriptedModel
from compare.report import Row
from compare.timing import interleave, median_cost

ROUNDS = 31
PLUGINS = 200
COMPONENT = Path(__file__).parents[3] / "bundled/plugins/wikipedia/plugin.wasm"
TOPICS = """harbour rail tide crop bridge election museum vaccine forest patent airport river school
    football lottery satellite earthquake library wildfire court""".split()  # noqa: SIM905


def install(agent: Agent, number: int) -> None:
    folder, random = agent.folder / f"source{number}", Random(number)
    folder.mkdir()
    shutil.copy(COMPONENT, folder)
    examples = [f"How do {' and '.join(random.sample(TOPICS, 3))} figures compare?" for _ in "abc"]
    (folder / "plugin.toml").write_text(f"""\
name = "{folder.name}"
version = "1.0.0"
description = "Official statistics on {", ".join(random.sample(TOPICS, 6))}, by region and year."
examples = {examples}

[[grants.origins]]
url = "https://api{number}.example.org"
""")
    command = [agent.command("")[0], "plugin", "install", str(folder), "--yes"]
    subprocess.run(command, env=agent.environment, check=True, capture_output=True)


def run(scratch: Path) -> list[Row]:
    table = Document("a.csv", marker="station-000")
    with ScriptedModel() as model:
        agents = []
        for folder in scratch / "many", scratch / "bundled":
            folder.mkdir()
            (folder / table.path).write_text("place,rain\nstation-000,100\n")
            agents.append(alala(model, folder))
        for number in range(PLUGINS):
            install(agents[0], number)
        runs = interleave(1 + ROUNDS, *(partial(it.read, table.path, [table]) for it in agents))

    many, few = (median_cost(side[1:]).wall_ms for side in runs)
    work = f"Cold question with {PLUGINS} plugins installed"
    return [Row(work, "ms", many, "the bundled ones", few, within=1.25)]
