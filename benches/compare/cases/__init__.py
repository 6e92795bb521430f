"""One benchmark to a file, each with a `run(scratch: Path) -> list[Row]`."""
