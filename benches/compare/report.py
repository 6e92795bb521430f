"""The table of results."""

import os
import platform
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Row:
    """One comparison. Less is better."""

    work: str
    unit: str
    ours: float
    peer: str
    theirs: float
    target: float | None = None  # the least that the peer's figure over ours should be
    within: float | None = None  # where the peer is a floor: the most for ours over its figure

    def cells(self) -> list[str]:
        ratio = self.theirs / self.ours
        shown, verdict = f"{rounded(ratio)}x", ["", ""]
        if self.target is not None:
            verdict = [f"{self.target:g}x", result(ratio >= self.target)]
        if self.within is not None:
            shown = f"{rounded(1 / ratio)}x as long"
            verdict = [f"within {self.within:g}x", result(1 / ratio <= self.within)]
        return [
            self.work,
            f"{rounded(self.ours)} {self.unit}",
            f"{self.peer}: {rounded(self.theirs)} {self.unit}",
            shown,
            *verdict,
        ]


def result(met: bool) -> str:
    return "met" if met else "**not met**"


def rounded(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def table(rows: list[Row]) -> str:
    header = ["Work", "Alala", "Peer", "Ratio", "Target", "Result"]
    lines = [header, ["---"] * len(header), *(row.cells() for row in rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def hardware() -> str:
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    system = f"{platform.system()} {platform.machine()}"
    return f"{processor()}, {os.cpu_count()} cores, {memory:.0f} GiB, {system}"


def processor() -> str:
    if platform.system() == "Darwin":
        command = ["sysctl", "-n", "machdep.cpu.brand_string"]
        return subprocess.check_output(command, text=True).strip()
    name = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return name[1] if name else "an unnamed processor"
