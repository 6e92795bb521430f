"""From an edit of a plugin to its test results, against compiling it and doing nothing else.

The plugin is the bundled `wikipedia`. One Build pass edits and checks it again and again, and the
other sides take their turns while that pass waits for the model.
"""

import json
import os
import shutil
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from statistics import median
from time import perf_counter

from compare.agents import alala
from compare.model import ScriptedModel, calls
from compare.report import Row
from compare.timing import measure

ROUNDS = 15
TARGET = 1.3
PLUGIN = Path(__file__).parents[3] / "plugins/wikipedia"
EDITED = "src/search.rs"
AWAITS_APPROVAL = 3

# Those of src/build/compiler/mod.rs.
RUSTC_FLAGS = """src/lib.rs --target wasm32-unknown-unknown --crate-name=plugin --crate-type=cdylib
    --edition=2024 -Awarnings -Cstrip=symbols -Cdebug-assertions=off -Coverflow-checks=on
    -Copt-level=0 -Clink-arg=--threads=1""".split()  # noqa: SIM905
EXTERNS = ["alala_sdk", "serde", "serde_json", "schemars"]


class Rounds:
    def __init__(self, model: ScriptedModel, scratch: Path) -> None:
        self.model, self.scratch = model, scratch
        self.binary = str(Path(os.environ["ALALA_BIN"]).resolve())
        # Cargo builds the SDK first, and needs the user's settings to reach its registry.
        cargo_home = {"CARGO_HOME": str(Path.home() / ".cargo")}
        self.environment = cargo_home | dict(os.environ) | alala(model, scratch).environment
        self.folder = shutil.copytree(PLUGIN, scratch / PLUGIN.name)
        self.times: dict[str, list[float]] = defaultdict(list)
        self.check_started = 0.0

    def edit(self) -> bytes:
        number = len(self.times["check"])
        source = (PLUGIN / EDITED).read_text().replace("/// ", f"/// Round {number}. ", 1)
        (self.folder / EDITED).write_text(source)
        self.time("rustc", self.rustc())
        self.time("test", [self.binary, "plugin", "test"])
        return calls(f"write_{number}", "write", {"path": EDITED, "content": source})

    def check(self) -> bytes:
        reply = calls(f"check_{len(self.times['check'])}", "check", {})
        self.check_started = perf_counter()
        return reply

    def checked(self) -> bytes:
        self.times["check"].append((perf_counter() - self.check_started) * 1000)
        if len(self.times["check"]) < ROUNDS:
            return self.edit()
        # This ends the pass before its live gate, so nothing is fetched.
        return calls("end", "request_grant", {"reason": "Done", "methods": ["POST"]})

    def rustc(self) -> list[str]:
        [sdk] = Path(self.environment["ALALA_CACHE"]).glob("sdk/*/")
        externs = [f"--extern={name}={sdk}/lib{name}.rlib" for name in EXTERNS]
        libraries = [f"-Ldependency={sdk}", *externs]
        return [os.environ["ALALA_RUSTC"], *RUSTC_FLAGS, *libraries, f"-o{self.scratch}/bare.wasm"]

    def time(self, side: str, command: list[str]) -> None:
        self.times[side].append(measure(command, self.folder, self.environment)[0].wall_ms)

    def until_proposal(self, *arguments: str) -> str:
        command = [self.binary, *arguments, "--json"]
        child = subprocess.run(command, env=self.environment, capture_output=True, text=True)
        if child.returncode != AWAITS_APPROVAL:
            sys.exit(f"error: {' '.join(command)} failed:\n{child.stderr[-2000:]}")
        return str(json.loads(child.stdout.splitlines()[-1])["id"])

    def play(self) -> None:
        proposal = self.until_proposal("plugin", "request", PLUGIN.name, "Reword a description")
        self.model.replies.extend([self.edit, *[self.check, self.checked] * ROUNDS])
        self.until_proposal("proposal", "approve", proposal, "--yes")
        checks = self.model.tool_results()[1::2]
        if len(checks) != ROUNDS or not all(" 0 failed" in check for check in checks):
            sys.exit(f"error: not every check passed: {checks}")


def run(scratch: Path) -> list[Row]:
    with ScriptedModel() as model:
        rounds = Rounds(model, scratch)
        rounds.play()

    check, test, rustc = (median(rounds.times[side]) for side in ["check", "test", "rustc"])
    return [
        Row("Edit to test result in Build", "ms", check, "bare rustc", rustc, within=TARGET),
        Row("The same with `alala plugin test`", "ms", test, "bare rustc", rustc, within=TARGET),
    ]
