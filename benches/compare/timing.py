"""What a child process costs, and how to compare costs on a noisy machine."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import TypeVar

Sample = TypeVar("Sample")


@dataclass(frozen=True)
class Cost:
    wall_ms: float
    cpu_ms: float
    peak_mib: float


def measure(command: list[str], folder: Path, environment: dict[str, str]) -> tuple[Cost, str]:
    """Run a command that must succeed, and return its cost and its output."""
    with tempfile.NamedTemporaryFile() as report:
        child = subprocess.run(
            [os.environ["BENCH_MEASURE"], report.name, *command],
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        if child.returncode != 0:
            sys.exit(f"error: {' '.join(command)} failed:\n{child.stderr[-2000:]}")
        return Cost(**json.load(report)), child.stdout


def interleave(rounds: int, *sides: Callable[[], Sample]) -> list[list[Sample]]:
    """Sample the sides in turn, so that a slow spell of the machine falls on them all."""
    samples = [[side() for side in sides] for _ in range(rounds)]
    return [list(of_one_side) for of_one_side in zip(*samples, strict=True)]


def median_cost(costs: list[Cost]) -> Cost:
    return Cost(
        wall_ms=median(cost.wall_ms for cost in costs),
        cpu_ms=median(cost.cpu_ms for cost in costs),
        peak_mib=median(cost.peak_mib for cost in costs),
    )
