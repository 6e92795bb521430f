"""A seeded piece of research at any size: its API, its files, its turns and its history."""

import csv
import json
import subprocess
import sys
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from random import Random

from compare.agents import Agent
from compare.model import calls, says
from compare.protocols import chat_text

# The usual size of each thing.
ROWS = 10_000
FIGURES = 10
WORDS = 500
TURNS = 20
CONVERSATIONS = 50
OPERATIONS = 50

YEARS = range(1985, 2025)
FILE = "orders.csv"
CHECKED = "Values, labels and comparisons were checked"
VOCABULARY = """harvest exports rainfall wages grain ports sharply slowly season drought tariff
    northern coastal regional and trade farms prices während région 東京 overall""".split()  # noqa: SIM905


@dataclass(frozen=True)
class Observation:
    area: str
    year: int
    value: float | None


class Study:
    def __init__(self, agent: Agent, scale: int, seed: int) -> None:
        self.agent, self.scale, self.random = agent, scale, Random(seed)
        self.rows = ROWS * scale
        areas = [f"Z{number:04}" for number in range(self.rows // len(YEARS))]
        self.observations = [self.observe(area, year) for area, year in product(areas, YEARS)]
        self.question = f"Which areas produce most, at size {scale}?"
        self.fetching = {"indicator": f"SIZE.{scale}"}
        self.querying = {
            "sql": "SELECT area, period, value, value - lag(value) OVER (PARTITION BY area ORDER BY"
            f" period) AS growth FROM t1 ORDER BY value DESC LIMIT {FIGURES * scale}"
        }
        self.turn = self.write_turn()
        self.write_orders(agent.folder / FILE)
        self.write_openapi(agent.folder / "openapi.json")

    def observe(self, area: str, year: int) -> Observation:
        value = round(self.random.lognormvariate(8, 2), 2)
        return Observation(area, year, value if self.random.random() > 0.08 else None)

    def prose(self, words: int) -> str:
        return " ".join(self.random.choices(VOCABULARY, k=words))

    def api_reply(self) -> bytes:
        """In the World Bank's form, with invented areas and values."""
        rows = [
            {
                "indicator": {"id": self.fetching["indicator"], "value": "Output (tonnes)"},
                "country": {"id": it.area, "value": f"Area {it.area}"},
                "countryiso3code": "",
                "date": str(it.year),
                "value": it.value,
                "unit": "",
                "obs_status": "",
                "decimal": 0,
            }
            for it in self.observations
        ]
        return json.dumps([{"page": 1, "pages": 1}, rows]).encode()

    def write_turn(self) -> list[bytes]:
        """Fetch, query, chart, and stream an answer whose figures all cite their cells."""
        ranked = sorted(self.observations, key=lambda observation: -(observation.value or 0))
        text = "\n\n".join(
            f"{self.prose(WORDS // FIGURES)}. In {top.year}, the value for Area {top.area} was"
            f" **{top.value:,.2f}** [2:{row}:value]."
            for row, top in enumerate(ranked[: FIGURES * self.scale], 1)
        )
        chart = {"table": "t1", "kind": "scatter", "x": "period", "y": ["value"], "title": "All"}
        return [
            calls("a", "worldbank_data", self.fetching),
            calls("b", "query_tables", self.querying),
            calls("c", "show_chart", chart),
            chat_text([text[at : at + 6] for at in range(0, len(text), 6)]),
        ]

    def file_turn(self) -> list[bytes]:
        return [calls("a", "files_read", {"path": FILE}), says("They are orders [1].")]

    def write_orders(self, path: Path) -> None:
        with path.open("w", newline="", encoding="utf-8") as file:
            writer = csv.writer(file, delimiter=";")
            writer.writerow(["Order", "Date", "Customer", "Note", "Units", "Price (€)", "Discount"])
            for number in range(self.rows):
                day = f"20{self.random.randint(15, 26)}-{self.random.randint(1, 12):02}-17"
                note = f'{self.prose(self.random.randint(0, 9))}; "urgent"' if number % 3 else ""
                price = f"{self.random.uniform(1, 900):.2f}".replace(".", ",")
                units, discount = self.random.randint(1, 400), f"{self.random.randint(0, 30)}%"
                writer.writerow([f"{number:07}", day, self.prose(2), note, units, price, discount])

    def write_openapi(self, path: Path) -> None:
        def operation(number: int) -> object:
            text = {"schema": {"type": "string"}, "in": "query", "description": self.prose(12)}
            parameters = [{"name": f"filter{place}", **text} for place in range(6)]
            return {
                "operationId": f"list{number}",
                "summary": self.prose(15),
                "parameters": parameters,
                "responses": {"200": {"description": "The records"}},
            }

        paths = {f"/things{it}": {"get": operation(it)} for it in range(OPERATIONS * self.scale)}
        head = {"openapi": "3.1.0", "info": {"title": "Things", "version": "1"}}
        servers = [{"url": "https://api.example.org"}]
        path.write_text(json.dumps({**head, "servers": servers, "paths": paths}))

    def command(self, *arguments: str) -> bytes:
        binary = self.agent.command("")[0]
        return self.program(binary, *arguments)

    def program(self, *command: str) -> bytes:
        folder, environment = self.agent.folder, self.agent.environment
        child = subprocess.run(command, cwd=folder, env=environment, capture_output=True)
        if child.returncode != 0:
            sys.exit(f"error: {' '.join(command)} failed:\n{child.stderr[-2000:].decode()}")
        return child.stdout

    def converse(self, replies: list[bytes], *arguments: str) -> str:
        """Ask on the command line, and return the conversation's id."""
        self.agent.model.replies.extend(replies)
        answer = self.command("ask", "--json", *arguments).splitlines()[-1]
        return str(json.loads(answer)["conversation"])

    def fill_history(self) -> tuple[str, str]:
        """Return a conversation with large tables, and one with many turns."""
        for _ in range(CONVERSATIONS * self.scale):
            self.converse([says(self.prose(200))], self.prose(12))
        small = self.agent.folder / "small.csv"
        small.write_text("place,rain\n" + "".join(f"p{row}x,{row + 101}\n" for row in range(40)))
        for number in range(1, TURNS * self.scale + 1):
            reading = calls("a", "files_read", {"path": small.name})
            answer = says(f"{self.prose(100)}: 101 [{number}:1:rain].")
            opening = ["--file", small.name] if number == 1 else ["--continue"]
            long = self.converse([reading, answer], f"Turn {number}?", *opening)
        return self.converse(self.turn, self.question), long
