"""A number as an answer spells it. Nothing here is shared with the check under test."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Self

# The marks that group digits and that start the decimals.
SEPARATORS = {"en": (",", "."), "de": (".", ","), "fr": (" ", ",")}
PARTS = re.compile(r"([-−+]?)(\D*)(\d(?:[\d., ]*\d)?)(.*)")  # noqa: RUF001


@dataclass(frozen=True)
class Written:
    sign: str
    currency: str
    digits: str
    suffix: str
    language: str
    qualifier: str = ""  # words before it, such as "below "
    cell: str | None = None  # the source:row:column that replaces its citation

    @classmethod
    def parse(cls, text: str, language: str) -> Self:
        parts = PARTS.fullmatch(text)
        if not parts:
            raise ValueError(f"{text!r} is marked as a figure but holds no number")
        return cls(parts[1], parts[2], parts[3], parts[4], language)

    def __str__(self) -> str:
        return f"{self.qualifier}{self.sign}{self.currency}{self.digits}{self.suffix}"

    @property
    def size(self) -> Decimal:
        group, point = SEPARATORS[self.language]
        return Decimal(self.digits.replace(group, "").replace(point, "."))

    @property
    def decimals(self) -> int:
        return len(self.digits.partition(SEPARATORS[self.language][1])[2])

    def with_size(self, size: Decimal, decimals: int) -> Self:
        marks = str.maketrans(",.", "".join(SEPARATORS[self.language]))
        return replace(self, digits=f"{size:,.{decimals}f}".translate(marks))

    def is_rounding_of(self, size: Decimal) -> bool:
        """The zeros that end a whole number may be rounding, as in 150,000 for 149,728."""
        whole = str(int(self.size))
        zeros = len(whole) - len(whole.rstrip("0") or "0")
        step = Decimal(10) ** (-self.decimals or zeros)
        return abs(self.size - size) <= step / 2
