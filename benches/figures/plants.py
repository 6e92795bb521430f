"""The errors to plant. Each gives a wrong figure, or None if it cannot make one of this figure."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import partial
from itertools import pairwise
from random import Random

from figures.corpus import Figure
from figures.written import Written

Cells = dict[str, Decimal]  # by source:row:column, in table order

SCALE_WORDS = {
    "en": {" thousand": 3, " million": 6, " billion": 9, " trillion": 12},
    "de": {" Tausend": 3, " Millionen": 6, " Milliarden": 9},
    "fr": {" millions": 6, " milliards": 9},
}
SHORT_SCALES = {"k": 3, "M": 6, " m": 6, " Mio.": 6, " million": 6, " bn": 9}
CURRENCIES = {"$", "R$", "S$", "£", "¥", "DM"}
BELOW = {"en": "below ", "de": "unter ", "fr": "moins de "}
TOTALS = {"en": "The total is ", "de": "Insgesamt sind es ", "fr": "Le total est de "}


@dataclass(frozen=True)
class Truth:
    """What a figure stands for. The values are in the figure's own scale."""

    figure: Figure
    value: Decimal
    neighbours: dict[str, Decimal]  # by source:row:column
    column: list[Decimal]
    rescaled: bool

    @property
    def written(self) -> Written:
        return self.figure.written

    def showing(self, value: Decimal) -> Written:
        shown = self.written.with_size(abs(value), self.written.decimals)
        if self.written.sign or (value < 0) != (self.value < 0):
            return replace(shown, sign="-" if value < 0 else "+")
        return shown

    def unless_true(self, plant: Written) -> Written | None:
        wrong_sign = plant.sign and (plant.sign != "+") != (self.value < 0)
        return plant if wrong_sign or not plant.is_rounding_of(abs(self.value)) else None


def truth_of(figure: Figure, cells: Cells) -> Truth:
    """Fails unless the cell rounds to the figure, at some scale or as a percentage."""
    written = figure.written
    if figure.cell is None:
        return Truth(figure, written.size, {}, [], rescaled=False)
    source, row, column = figure.cell.split(":")
    in_row = [cell for cell in cells if cell.startswith(f"{source}:{row}:")]
    place = in_row.index(figure.cell)
    around = [f"{source}:{int(row) + step}:{column}" for step in (-1, 1)]
    around += in_row[:place][-1:] + in_row[place + 1 :][:1]
    in_column = [cell for cell in cells if re.fullmatch(rf"{source}:\d+:{column}", cell)]
    for power in (0, 2, -3, -6, -9):
        value = cells[figure.cell].scaleb(power)
        truth = Truth(
            figure,
            value,
            {cell: cells[cell].scaleb(power) for cell in around if cell in cells},
            [cells[cell].scaleb(power) for cell in in_column],
            rescaled=power != 0,
        )
        if not truth.unless_true(written):
            return truth
    raise ValueError(f"{written} is labelled true, but {figure.cell} is {cells[figure.cell]}")


def changed_digit(truth: Truth, random: Random) -> Written | None:
    digits = list(truth.written.digits)
    place = random.choice([place for place, digit in enumerate(digits) if digit.isdigit()])
    choices = "123456789" if place == 0 else "0123456789"
    digits[place] = random.choice(choices.replace(digits[place], ""))
    return truth.unless_true(replace(truth.written, digits="".join(digits)))


def swapped_digits(truth: Truth, random: Random) -> Written | None:
    digits = list(truth.written.digits)
    places = [place for place, digit in enumerate(digits) if digit.isdigit()]
    pairs = [(a, b) for a, b in pairwise(places) if digits[a] != digits[b]]
    if not pairs:
        return None
    a, b = random.choice(pairs)
    digits[a], digits[b] = digits[b], digits[a]
    swapped = replace(truth.written, digits="".join(digits))
    return truth.unless_true(swapped.with_size(swapped.size, swapped.decimals))


def wrong_scale(truth: Truth, random: Random) -> Written | None:
    written, words = truth.written, SCALE_WORDS[truth.written.language]
    power = (SHORT_SCALES | words).get(written.suffix) if truth.rescaled else None
    if power:
        others = [word for word, other in words.items() if other != power]
        return replace(written, suffix=random.choice(others))
    if not written.suffix and not truth.rescaled and random.random() < 0.5:
        return replace(written, suffix=random.choice(list(words)))
    shift = random.choice([-3, -2, -1, 1, 2, 3])
    moved = written.with_size(written.size.scaleb(shift), max(written.decimals - shift, 0))
    return truth.unless_true(moved)


def wrong_sign(truth: Truth, _: Random) -> Written | None:
    return replace(truth.written, sign="+" if truth.value < 0 else "-")


def neighbouring_cell(truth: Truth, random: Random) -> Written | None:
    if not truth.neighbours:
        return None
    return truth.unless_true(truth.showing(random.choice(list(truth.neighbours.values()))))


def wrong_currency(truth: Truth, _: Random) -> Written | None:
    written = truth.written
    if written.currency.strip() in CURRENCIES:
        return replace(written, currency="€")
    if written.suffix.strip() in CURRENCIES:
        return replace(written, suffix=" £")
    return None


def below_exact_value(truth: Truth, _: Random) -> Written | None:
    written = truth.written
    is_exact = truth.figure.cell and not written.sign and written.size == truth.value
    return replace(written, qualifier=BELOW[written.language]) if is_exact else None


def cite_neighbour(truth: Truth, random: Random, *, is_same_row: bool) -> Written | None:
    """Returns a neighbouring cell's value with that cell's citation, in the unchanged sentence."""
    if not truth.figure.cell or not truth.figure.is_cited_next:
        return None
    row = truth.figure.cell.rpartition(":")[0]
    plants = [
        replace(plant, cell=cell)
        for cell, value in truth.neighbours.items()
        if (cell.rpartition(":")[0] == row) == is_same_row
        and (plant := truth.unless_true(truth.showing(value)))
        and plant.size
    ]
    return random.choice(plants) if plants else None


IN_PLACE: dict[str, Callable[[Truth, Random], Written | None]] = {
    "changed digit": changed_digit,
    "swapped digits": swapped_digits,
    "wrong scale": wrong_scale,
    "explicit wrong sign": wrong_sign,
    "neighbouring cell": neighbouring_cell,
    "wrong currency": wrong_currency,
    "below the very value": below_exact_value,
    "another row's value, cited rightly": partial(cite_neighbour, is_same_row=False),
    "another column's value, cited rightly": partial(cite_neighbour, is_same_row=True),
}


def invented_total(truth: Truth, random: Random) -> tuple[str, Written, str] | None:
    """A sentence with a total that is 2 to 20% off, citing a cell, a source or nothing."""
    if not truth.figure.cell:
        return None
    total = sum(truth.column, Decimal(0))
    error = Decimal(random.choice([-1, 1]) * random.randint(2, 20)) / 100
    plant = truth.showing(total * (1 + error))
    if plant.is_rounding_of(abs(total)):
        return None
    source = truth.figure.cell.partition(":")[0]
    citation = random.choice([f" [{truth.figure.cell}]", f" [{source}]", ""])
    return f"\n{TOTALS[plant.language]}", plant, f"{citation}.\n"
