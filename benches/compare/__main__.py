import importlib
import pkgutil
import sys
import tempfile
from pathlib import Path

from compare import cases
from compare.report import Row, hardware, table


def main(names: list[str]) -> None:
    known = [module.name for module in pkgutil.iter_modules(cases.__path__)]
    if unknown := [name for name in names if name not in known]:
        sys.exit(f"error: there is no benchmark {unknown[0]!r}. Choose from: {', '.join(known)}")

    rows: list[Row] = []
    for name in names or known:
        print(f"Timing {name}.", file=sys.stderr)
        with tempfile.TemporaryDirectory(prefix="alala-bench-") as scratch:
            rows += importlib.import_module(f"{cases.__name__}.{name}").run(Path(scratch))
    print(table(rows), f"Medians of interleaved runs on {hardware()}.", sep="\n\n")


main(sys.argv[1:])
