"""Each feature through each interface that has it, at its usual size and at ten times that.

BENCH_SEED draws other inputs, BENCH_SCALE multiplies both sizes, and BENCH_ONLY keeps the rows
whose names have that text.
"""

import json
import os
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from statistics import median
from time import perf_counter

from compare import clients
from compare.agents import alala
from compare.model import ScriptedModel, says
from compare.report import Row
from compare.study import CHECKED, FIGURES, FILE, TURNS, Study
from compare.timing import interleave

ROUNDS = 5
LARGER = 10
SORTING = 1.3  # what n log n adds between the two sizes


@dataclass(frozen=True)
class Trial:
    feature: str
    interface: str
    act: Callable[[], bytes]
    expected: str
    replies: list[bytes] = field(default_factory=list)
    prepare: Callable[[], object] = tuple  # not timed

    def time(self, model: ScriptedModel) -> float:
        self.prepare()
        model.replies.extend(self.replies)
        start = perf_counter()
        shown = self.act()
        elapsed = (perf_counter() - start) * 1000
        if model.replies or self.expected.encode() not in shown:
            sys.exit(f"error: {self.feature}, {self.interface}: {shown[-2000:]!r}")
        return elapsed


@dataclass(frozen=True)
class Desk:
    """A home with a history, and each interface open on it."""

    study: Study
    large: str  # a conversation with a large table
    long: str  # one with many turns
    server: clients.Server
    mcp: clients.Mcp
    chat: clients.Chat

    def trials(self) -> list[Trial]:
        return [*self.asking(), *self.calling(), *self.reading(), *self.exporting()]

    def asking(self) -> Iterator[Trial]:
        study, server, chat, question = self.study, self.server, self.chat, self.study.question
        count, embed = FIGURES * study.scale, os.environ["BENCH_EMBED"]
        summary = f"{count} figures: {count} computed. {CHECKED}"
        explore = {"model": "alala/explore", "messages": [{"role": "user", "content": question}]}
        acts: dict[str, Callable[[], bytes]] = {
            "command line": lambda: study.command("ask", question),
            "chat": lambda: chat.enter("/new", question),
            "page": lambda: server.ask(question, []),
            "MCP": lambda: self.mcp.call("ask", {"question": question}),
            "gateway": lambda: server.fetch("/v1/chat/completions", explore | {"stream": True}),
            "library": lambda: study.program(embed, question),
        }
        for interface, act in acts.items():
            expected = f"{count} of {count} figures" if interface == "library" else summary
            yield Trial("Fetch, query, chart and check", interface, act, expected, study.turn)

        def upload() -> str:
            content = (study.agent.folder / FILE).read_bytes()
            return str(json.loads(server.fetch(f"/ui/uploads?name={FILE}", content)))

        acts = {
            "command line": lambda: study.command("ask", question, "--file", FILE),
            "chat": lambda: chat.enter("/new", f"/file {FILE}", question),
            "page": lambda: server.ask(question, [upload()]),
            "MCP": lambda: self.mcp.call("ask", {"question": question}),
            "library": lambda: study.program(embed, question, FILE),
        }
        for interface, act in acts.items():
            yield Trial("Ask about a CSV file", interface, act, "are orders", study.file_turn())

        said = [{"role": role, "content": study.prose(300)} for role in ("assistant", "user")]
        history = {"model": "mock/m", "stream": True, "messages": said * TURNS * study.scale}
        acts = {
            "command line": lambda: study.command("ask", "So?", "--conversation", self.long),
            "gateway": lambda: server.fetch("/v1/chat/completions", history),
        }
        for interface, act in acts.items():
            yield Trial("Go on with a long conversation", interface, act, "Done", [says("Done.")])

    def calling(self) -> Iterator[Trial]:
        study, mcp, fetching = self.study, self.mcp, json.dumps(self.study.fetching)
        call = ["plugin", "call", "worldbank_data", fetching, "--json"]
        last = study.observations[-1].area
        yield Trial("Call a tool", "command line", lambda: study.command(*call), last)
        counted = f'"row_count":{study.rows}'
        yield Trial("Call a tool", "MCP", lambda: mcp.call(call[2], study.fetching), counted)
        yield Trial("Query", "MCP", lambda: mcp.call("query_tables", study.querying), "growth")
        rerun = ["rerun", self.large, "--json"]
        yield Trial("Rerun", "command line", lambda: study.command(*rerun), "unchanged")
        convert = ["plugin", "from-openapi", "openapi.json", "--name", "things", "--json"]
        convert += [f"--operation=list{number}" for number in range(5 * study.scale)[:60]]
        yield Trial(
            "Convert OpenAPI",
            "command line",
            lambda: study.command(*convert),
            "list4",
            prepare=lambda: shutil.rmtree(study.agent.folder / "things", ignore_errors=True),
        )

    def reading(self) -> Iterator[Trial]:
        study, fetch, chat, large = self.study, self.server.fetch, self.chat, self.large
        cell = f"/ui/c/{large}/sources/1?table=t1&row={study.rows}&column=value"
        sorting = f"/ui/c/{large}/tables/t1?sort=value&descending=true&filter=area+199"
        last = f"Turn {TURNS * study.scale}?"
        commands = {
            "List conversations": (["list"], "/ui/conversations", "/c/"),
            "Search conversations": (["search", "drought"], "/ui/conversations?search=drought", ""),
            "Open a long conversation": (["show", self.long], f"/ui/c/{self.long}", last),
        }
        for feature, (arguments, path, expected) in commands.items():
            command = partial(study.command, "history", *arguments)
            yield Trial(feature, "command line", command, expected.removeprefix("/c/") or " ")
            yield Trial(feature, "page", partial(fetch, path), expected or "drought")
        resume = partial(chat.enter, f"/resume {self.long}", "/new")
        yield Trial("Open a long conversation", "chat", resume, "Done")
        yield Trial("Open a cited cell", "page", lambda: fetch(cell), f'id="t1-{study.rows}-value"')
        yield Trial("Sort and filter a table", "page", lambda: fetch(sorting), "199")
        fork = partial(study.command, "history", "fork", large, "--json")
        yield Trial("Fork", "command line", fork, "{")
        yield Trial("Fork", "page", lambda: fetch(f"/ui/c/{large}/fork", {}), "/c/")

    def exporting(self) -> Iterator[Trial]:
        last = self.study.observations[-1].area
        formats = {
            "html": (self.long, "</html>"),
            "md": (self.long, "Exported from"),
            "csv": (self.large, last),
            "xlsx": (self.large, "sheet3.xml"),
            "svg": (self.large, "</svg>"),
            "json": (self.large, "worldbank_data"),
        }
        for extension, (conversation, expected) in formats.items():
            options, query = (["--table", "t1"], "?table=t1") if extension == "csv" else ([], "")
            file = self.study.agent.folder / f"export.{extension}"
            command = ["export", conversation, "--force", "--output", str(file), *options]
            path = f"/ui/c/{conversation}/export/{extension}{query}"
            export = partial(self.export, command, file)
            yield Trial(f"Export .{extension}", "command line", export, expected)
            yield Trial(f"Export .{extension}", "page", partial(self.server.fetch, path), expected)

    def export(self, command: list[str], file: Path) -> bytes:
        self.study.command(*command)
        return file.read_bytes()


def open_desk(stack: ExitStack, folder: Path, scale: int) -> Desk:
    folder.mkdir()
    model = stack.enter_context(ScriptedModel())
    agent = alala(model, folder)
    with Path(agent.environment["ALALA_HOME"], "config.toml").open("a") as config:
        mirror = model.base_url.removesuffix("/v1")
        config.write(f'[mirrors]\n"https://api.worldbank.org" = "{mirror}"\n')
    study = Study(agent, scale, int(os.environ.get("BENCH_SEED", "1")))
    model.api_reply = study.api_reply()
    large, long = study.fill_history()
    server, chat = (
        stack.enter_context(clients.server(agent)),
        stack.enter_context(clients.chat(agent)),
    )
    return Desk(study, large, long, server, stack.enter_context(clients.mcp(agent, FILE)), chat)


def run(scratch: Path) -> list[Row]:
    rows, scale = [], int(os.environ.get("BENCH_SCALE", "1"))
    with ExitStack() as stack:
        desks = [open_desk(stack, scratch / str(it), it * scale) for it in (LARGER, 1)]
        for trials in zip(*(desk.trials() for desk in desks), strict=True):
            work = f"{trials[0].feature}, {trials[0].interface}"
            if os.environ.get("BENCH_ONLY", "") not in work:
                continue
            models = (desk.study.agent.model for desk in desks)
            sides = (partial(it.time, model) for it, model in zip(trials, models, strict=True))
            large, usual = (median(times[1:]) for times in interleave(1 + ROUNDS, *sides))
            rows.append(Row(work, "ms", large, "a tenth", usual, within=LARGER * SORTING))
    return rows
