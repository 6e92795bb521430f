import sys
from argparse import ArgumentParser, Namespace
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby, zip_longest
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from compare.model import ScriptedModel
from figures import corpus, pairs
from figures.asking import Alala, Draft, Verdict
from figures.corpus import Case
from figures.plants import IN_PLACE, Truth, invented_total, truth_of
from figures.review import enable_review, refuse_review
from figures.written import Written

TRUE = "true figures"
TRUE_SENTENCES = "true sentences"
WRONG = "all planted errors"


def draft(case: Case, plants: dict[int, Written]) -> Draft:
    parts: Draft = [case.between[0]]
    for index, figure in enumerate(case.figures):
        written, following = plants.get(index, figure.written), case.between[index + 1]
        if written.cell:
            following = following.replace(f"[{figure.cell}]", f"[{written.cell}]", 1)
        parts += [written, following]
    return parts


def one_per_sentence(case: Case) -> list[list[int]]:
    """Rounds that between them take every figure once."""
    sentences = groupby(range(len(case.figures)), lambda index: case.figures[index].sentence)
    rounds = zip_longest(*[list(indices) for _, indices in sentences])
    return [[index for index in indices if index is not None] for indices in rounds]


def planted(
    alala: Alala, case: Case, truths: list[Truth], random: Random
) -> Iterator[tuple[str, str, Verdict]]:
    """Each plant's kind, what it is, and its verdict."""
    for kind, plant in IN_PLACE.items():
        for indices in one_per_sentence(case):
            plants = {index: wrong for index in indices if (wrong := plant(truths[index], random))}
            if not plants:
                continue
            verdicts = alala.check(case, draft(case, plants)).figures
            for index, wrong in plants.items():
                cited = f" [{wrong.cell}]" if wrong.cell else ""
                yield kind, f"{wrong}{cited} for {truths[index].written}", verdicts[index]

    totals = [total for truth in truths if (total := invented_total(truth, random))]
    checked = alala.check(case, draft(case, {}) + [part for total in totals for part in total])
    for total, verdict in zip(totals, checked.figures[len(truths) :], strict=True):
        yield "invented total", "".join(map(str, total)).strip(), verdict


@dataclass
class Results:
    verdicts: defaultdict[str, list[Verdict]] = field(default_factory=lambda: defaultdict(list))
    label_count: int = 0

    def add_true(self, kind: str, text: str, verdict: Verdict) -> None:
        self.verdicts[kind].append(verdict)
        if not verdict.accepted:
            print(f"  true: {text} {verdict}", file=sys.stderr)

    def add_plant(self, kind: str, text: str, verdict: Verdict) -> None:
        self.verdicts[kind].append(verdict)
        self.verdicts[WRONG].append(verdict)
        if verdict.accepted or verdict.status == "overlooked":
            print(f"  {kind}: {text} is {verdict.status}", file=sys.stderr)

    def print_table(self) -> None:
        print("| Model-labelled | Count | Matched or computed | Not seen as a figure |")
        print("| --- | --- | --- | --- |")
        for kind, verdicts in sorted(self.verdicts.items(), key=lambda item: item[0] == WRONG):
            count, accepted = len(verdicts), sum(verdict.accepted for verdict in verdicts)
            overlooked = sum(verdict.status == "overlooked" for verdict in verdicts)
            print(f"| {kind} | {count} | {accepted} ({accepted / count:.1%}) | {overlooked} |")
        print(f"\nLabels taken for figures: {self.label_count}.")


def measure_answers(alala: Alala, arguments: Namespace, results: Results) -> None:
    random = Random(arguments.seed)
    for case in corpus.load(arguments.corpus, arguments.data):
        print(case.question, file=sys.stderr)
        cells = alala.read_cells(case)
        truths = [truth_of(figure, cells) for figure in case.figures]
        with enable_review(alala.model, arguments.review, arguments.review_model):
            checked = alala.check(case, draft(case, {}))
        for figure, verdict in zip(case.figures, checked.figures, strict=True):
            results.add_true(TRUE, f"[{figure.cell}]", verdict)
        for verdict in checked.labels:
            # A claim in words, such as "the highest", has no mark in the corpus.
            is_label = any(character.isdigit() for character in verdict.text)
            results.label_count += is_label
            if is_label or not verdict.accepted:
                print(f"  {'label' if is_label else 'words'}: {verdict}", file=sys.stderr)
        if not arguments.only_true:
            for kind, text, verdict in planted(alala, case, truths, random):
                results.add_plant(kind, text, verdict)


def measure_pairs(alala: Alala, arguments: Namespace, results: Results) -> None:
    for pair in pairs.load_pairs(arguments.corpus, alala.home):
        with enable_review(alala.model, arguments.review, arguments.review_model):
            verdict = pairs.check_sentence(alala, pair.true)
        results.add_true(TRUE_SENTENCES, pair.true.text, verdict)
        if not arguments.only_true:
            results.add_plant(pair.kind, pair.false.text, pairs.check_sentence(alala, pair.false))


def main() -> None:
    parser = ArgumentParser(prog="figures", description="Measure the figure check's accuracy.")
    parser.add_argument("alala", type=Path, help="the binary")
    parser.add_argument("data", type=Path, help="the directory of the files that the corpus names")
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only-true", action="store_true", help="plant no errors")
    parser.add_argument(
        "--review",
        metavar="BASE_URL",
        help="forward the true answers' review requests to this OpenAI-compatible server "
        "(default: refuse them, which measures the rules alone)",
    )
    parser.add_argument("--review-model", default="m", help="the model's name at that server")
    arguments = parser.parse_args()

    results = Results()
    with ScriptedModel() as model, TemporaryDirectory(prefix="alala-figures-") as home:
        model.review = refuse_review
        alala = Alala(arguments.alala, model, Path(home))
        measure_answers(alala, arguments, results)
        measure_pairs(alala, arguments, results)
    results.print_table()


main()
