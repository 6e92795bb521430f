"""Plays a case through the real binary and reads what the check made of each figure."""

import json
import re
import subprocess
import sys
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any

from compare.model import ScriptedModel, calls, says
from figures.corpus import Case
from figures.plants import Cells
from figures.written import Written

CITATION_OR_DIGIT = re.compile(rb"\[\d[^\]]*\]|(\d)")
PERIOD_COLUMNS = {"year", "time_period"}

Draft = list[str | Written]


@dataclass(frozen=True)
class Verdict:
    text: str
    status: str
    reason_code: str = ""
    reason: str = ""

    @property
    def accepted(self) -> bool:
        return self.status in ("matched", "computed")


@dataclass(frozen=True)
class Checked:
    figures: list[Verdict]  # one for each figure of the draft
    labels: list[Verdict]  # what else the check took for a figure


class Alala:
    def __init__(self, binary: Path, model: ScriptedModel, home: Path) -> None:
        self.binary, self.model, self.home = binary.resolve(), model, home
        self.environment = {"ALALA_HOME": str(home), "ALALA_CACHE": str(home / "cache")}
        (home / "config.toml").write_text(f"""\
model = "mock/m"

[providers.mock]
protocol = "openai-chat"
base_url = "{model.base_url}"
context_window = 200000
""")

    def read_cells(self, case: Case) -> Cells:
        """Returns the numeric cells of every source of `case`, from the answer's recipe."""
        citations = "".join(f"[{number + 1}]" for number in range(len(case.calls)))
        event = self.run_turn(case, f"Done {citations}.")
        recipe = self.home / "recipe.json"
        self.run("export", event["conversation"], f"--output={recipe}", "--force")
        steps = json.loads(recipe.read_text(), parse_float=Decimal, parse_int=Decimal)["steps"]
        return {
            f"{table['name'][1:]}:{number}:{column['sql_name']}": value
            for step in steps
            for table in step["tables"]
            for number, row in enumerate(table["rows"], start=1)
            for column, value in zip(table["columns"], row, strict=True)
            if isinstance(value, Decimal) and column["sql_name"] not in PERIOD_COLUMNS
        }

    def check(self, case: Case, draft: Draft) -> Checked:
        """Figures are paired by their digits' places, which rewriting citations leaves alone."""
        text, found = self.ask(case, "".join(map(str, draft)))
        places = digit_places(text)
        figures, unpaired, seen = [], dict(found), 0
        for part in draft:
            digits = len(digit_places(str(part)))
            if isinstance(part, Written):
                own = places[seen : seen + digits]
                spans = [span for span in found if any(place in span for place in own)]
                verdicts = [found[span] for span in spans] or [Verdict(str(part), "overlooked")]
                figures.append(min(verdicts, key=lambda verdict: verdict.accepted))
                unpaired = {span: unpaired[span] for span in unpaired if span not in spans}
            seen += digits
        if seen != len(places):
            raise ValueError(f"the answer came back with other digits:\n{text}")
        return Checked(figures, list(unpaired.values()))

    def ask(self, case: Case, answer: str) -> tuple[str, dict[range, Verdict]]:
        event = self.run_turn(case, answer)
        return event["text"], {
            range(figure["span"]["start"], figure["span"]["end"]): Verdict(
                figure["text"],
                figure["status"],
                figure.get("reason_code", ""),
                figure.get("reason", ""),
            )
            for figure in event["figures"]
        }

    def run_turn(self, case: Case, answer: str) -> dict[str, Any]:
        """Returns the `answer` event. Reports each failed call on standard error."""
        self.model.replies.clear()
        for number, call in enumerate(case.calls):
            arguments = {name: value for name, value in call.items() if name != "tool"}
            self.model.replies.append(calls(f"call_{number}", call["tool"], arguments))
        # The script ends here, so a correction fails and the verdicts are the draft's.
        self.model.replies.append(says(answer))
        output = self.run("ask", case.question, "--json", *[f"--file={f}" for f in case.files])
        events: list[dict[str, Any]] = [json.loads(line) for line in output.splitlines()]
        for event in events:
            if event["type"] == "tool_result" and event["outcome"] != "completed":
                print(f"  {event['tool']}: {event['text']:.200}", file=sys.stderr)
        return next(event for event in events if event["type"] == "answer")

    def run(self, *arguments: str) -> bytes:
        command = [str(self.binary), *arguments]
        return subprocess.run(
            command, env=self.environment, stdin=subprocess.DEVNULL, capture_output=True, check=True
        ).stdout


def digit_places(text: str) -> list[int]:
    """The byte offset of each digit outside citations."""
    return [found.start() for found in CITATION_OR_DIGIT.finditer(text.encode()) if found[1]]
