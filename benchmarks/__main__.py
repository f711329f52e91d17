"""Time polygrade and its peers on the same classes, check the marks and print a Markdown table."""

import argparse
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks import command_rows, marking, mix_rows, own_rows, pages, peer_rows, site_rows
from benchmarks.bench import Bench
from benchmarks.classes import positive
from benchmarks.levels import LEVELS
from benchmarks.marks import Invalid
from benchmarks.processes import compile_bytecode
from benchmarks.table import HEADING, Row, machine
from polygrade import PACKAGE, TEMPLATE

ROWS: dict[str, Callable[[Bench], Iterator[Row]]] = {
    "plain": peer_rows.plain,
    "mix": mix_rows.mix,
    **{short: partial(peer_rows.level, name) for short, name in LEVELS.items()},
    "regrade": own_rows.regrade,
    "cold": peer_rows.cold,
    "help": peer_rows.help_text,
    "commands": command_rows.commands,
    "term": command_rows.term,
    "scale": own_rows.scale,
    "loops": own_rows.loops,
    "site": site_rows.site,
    "pages": pages.pages,
    "marking": marking.marking,
}


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    add = parser.add_argument
    add("rows", nargs="*", metavar="ROW", help=f"{', '.join(ROWS)}; all by default")
    add("--students", type=positive, default=200, metavar="N", help="200 by default")
    add("--peer-students", type=positive, metavar="N", help="time peers on N students, and scale")
    add("--otter", default=shutil.which("otter"), metavar="PATH", help="Otter, or its venv")
    add("--keep", type=Path, metavar="DIR", help="work in this folder, and keep it")
    options = parser.parse_args()
    if unknown := [name for name in options.rows if name not in ROWS]:
        parser.error(f"there is no row {unknown[0]}. The rows are {', '.join(ROWS)}.")
    if options.otter:
        found = shutil.which(options.otter) or shutil.which(f"{options.otter}/bin/otter")
        if not found:
            parser.error(f"{options.otter} is neither Otter nor a venv that holds it.")
        options.otter = Path(found).resolve()
    return options


def main() -> int:
    """Fails if a row is invalid. A missed target is only reported."""
    options, failed = _options(), False
    compile_bytecode(Path(sys.executable), PACKAGE, TEMPLATE / "exercises" / "polycheck")
    if options.otter:
        compile_bytecode(options.otter.with_name("python"))
    print(f"{machine(options.otter)}\n\n{HEADING}", flush=True)
    for name in options.rows or ROWS:
        with tempfile.TemporaryDirectory() as scratch:
            root = (options.keep or Path(scratch)).resolve() / name
            root.mkdir(parents=True, exist_ok=True)
            peer_students = options.peer_students or options.students
            try:
                for row in ROWS[name](Bench(root, options.students, peer_students, options.otter)):
                    print(row, flush=True)
            except Invalid as error:
                print(Row(name, ours="invalid run", met=False), flush=True)
                print(f"{name}: {error}", file=sys.stderr)
                failed = True
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
