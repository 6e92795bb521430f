"""Pairs of a true sentence and a false one that differ only in one claim.

In a pair's `text`, `sql` and `question`, `{fell|rose}` gives the true form and then the false one.
Source 1 is the pair's file, and source 2 is the result of its `sql`.
"""

import re
import tomllib
from dataclasses import dataclass
from pathlib import Path

from figures.asking import Alala, Verdict
from figures.corpus import Case

ALTERNATIVES = re.compile(r"\{([^{}|]*)\|([^{}|]*)\}")


@dataclass(frozen=True)
class Sentence:
    text: str
    case: Case


@dataclass(frozen=True)
class Pair:
    kind: str
    true: Sentence
    false: Sentence


def load_pairs(corpus: Path, directory: Path) -> list[Pair]:
    """Writes the corpus's files under `directory`."""
    pairs = []
    for group in tomllib.loads(corpus.read_text()).get("group", []):
        file = directory / "files" / group["file"]
        file.parent.mkdir(exist_ok=True)
        file.write_text(group["content"])
        for fields in group["pairs"]:
            fields.setdefault("question", group["question"])
            true, false = (build_sentence(fields, form, file, group["language"]) for form in (1, 2))
            pairs.append(Pair(fields["kind"], true, false))
    return pairs


def build_sentence(fields: dict[str, str], form: int, file: Path, language: str) -> Sentence:
    """`form` is 1 for the true sentence and 2 for the false one."""
    chosen = {name: ALTERNATIVES.sub(rf"\{form}", value) for name, value in fields.items()}
    calls = [{"tool": "files_read", "path": file.name}]
    if "sql" in chosen:
        calls.append({"tool": "query_tables", "sql": chosen["sql"]})
    case = Case(chosen["question"], language, [file], calls, figures=[], between=[])
    return Sentence(chosen["text"], case)


def check_sentence(alala: Alala, sentence: Sentence) -> Verdict:
    """Returns the worst verdict, so a sentence is accepted only if all of its figures are."""
    _, verdicts = alala.ask(sentence.case, sentence.text)
    overlooked = Verdict(sentence.text, "overlooked")
    return min(verdicts.values(), key=lambda verdict: verdict.accepted, default=overlooked)
