"""Answers with their figures labelled.

`{1.37 billion}` marks a figure whose value is in the cell that is cited next. `{8.0%|1:9:rate}`
names another cell, and `{22|}` a figure that is no cell of its own, such as a count of rows.
Unmarked digits are labels: years, dates, ranks, the size of a unit.
"""

import re
import tomllib
from dataclasses import dataclass
from pathlib import Path

from figures.written import Written

MARK = re.compile(r"\{([^{}|]+)(?:\|([^{}]*))?\}")
CELL_CITATION = re.compile(r"\[([\d_]+:\d+:\w+)\]")
SENTENCE_END = re.compile(r"\n|\. (?=[A-ZÄÖÜ])")


@dataclass(frozen=True)
class Figure:
    written: Written
    cell: str | None  # source:row:column
    sentence: int
    is_cited_next: bool  # whether its citation comes before the next figure


@dataclass(frozen=True)
class Case:
    question: str
    language: str
    files: list[Path]
    calls: list[dict[str, str]]
    figures: list[Figure]
    between: list[str]  # the text before each figure, and after the last


def load(corpus: Path, data: Path) -> list[Case]:
    return [
        Case(
            question=case["question"],
            language=case["language"],
            files=[data.resolve() / file for file in case["files"]],
            calls=case["calls"],
            figures=[figure(mark, case["language"]) for mark in MARK.finditer(case["answer"])],
            between=MARK.split(case["answer"])[::3],
        )
        for case in tomllib.loads(corpus.read_text()).get("case", [])
    ]


def figure(mark: re.Match[str], language: str) -> Figure:
    cell = mark[2]
    if cell is None:
        cell = CELL_CITATION.findall(mark.string, mark.end())[0]
    sentence = len(SENTENCE_END.findall(mark.string, 0, mark.start()))
    is_cited_next = f"[{cell}]" in mark.string[mark.end() :].partition("{")[0]
    return Figure(Written.parse(mark[1], language), cell or None, sentence, is_cited_next)
