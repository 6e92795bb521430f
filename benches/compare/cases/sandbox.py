"""A small call in a fresh sandbox, made from a plugin that is already compiled."""

import json
import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from statistics import median
from time import perf_counter

from extism_sys import ffi, lib

from compare.report import Row
from compare.timing import interleave

ROUNDS = 5
CALLS = 2000
MESSAGE = b'{"text":"hello"}'


def microseconds(action: Callable[[], object]) -> float:
    start = perf_counter()
    for _ in range(CALLS):
        action()
    return (perf_counter() - start) / CALLS * 1e6


class Extism:
    """Calls Extism's C library directly, since its Python classes would add their own time."""

    def __init__(self) -> None:
        wasm = Path(os.environ["BENCH_EXTISM_GUEST"]).read_bytes()
        self.error = ffi.new("char **")
        self.compiled = lib.extism_compiled_plugin_new(
            wasm, len(wasm), ffi.NULL, 0, False, self.error
        )
        if not self.compiled:
            sys.exit(f"error: Extism refused the guest: {ffi.string(self.error[0]).decode()}")

    def call(self) -> None:
        plugin = lib.extism_plugin_new_from_compiled(self.compiled, self.error)
        if not plugin or lib.extism_plugin_call(plugin, b"echo", MESSAGE, len(MESSAGE)) != 0:
            sys.exit("error: Extism could not call the guest")
        length = lib.extism_plugin_output_length(plugin)
        if ffi.buffer(lib.extism_plugin_output_data(plugin), length) != MESSAGE:
            sys.exit("error: Extism's guest did not echo its input")
        lib.extism_plugin_free(plugin)

    def time(self) -> float:
        # `call` crosses from Python into C six times, which is not Extism's cost.
        crossing = microseconds(lambda: lib.extism_version())
        return microseconds(self.call) - 6 * crossing


def time_alala() -> float:
    command = ["cargo", "bench", "--quiet", "--locked", "--bench", "sandbox"]
    bench = subprocess.run(command, cwd=Path(__file__).parents[3], stdout=subprocess.PIPE)
    if bench.returncode != 0:
        sys.exit(f"error: {' '.join(command)} failed")
    return float(json.loads(bench.stdout)["microseconds_per_call"])


def run(_scratch: Path) -> list[Row]:
    ours, theirs = interleave(ROUNDS, time_alala, Extism().time)
    return [Row("Small call in a fresh sandbox", "µs", median(ours), "Extism", median(theirs), 4)]
