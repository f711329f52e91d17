"""Compare every snippet, or a seeded sample. Fails if one ends differently and would not wait."""

import argparse
import contextlib
import random
import sys
from collections import Counter

from polygrade.system.workers import Workers, cores

from .compare import Both
from .snippets import LIBRARIES, docstring_examples, everyday, source_files

IN_ONE_KERNEL = 40

parser = argparse.ArgumentParser("python -m tests.differential", description=__doc__)
parser.add_argument("sources", nargs="*", help=f"everyday, {', '.join(LIBRARIES)}; all by default")
parser.add_argument("--most", type=int, metavar="N", help="a sample of N from each source")
parser.add_argument("--named", default="", metavar="TEXT", help="those with this in their name")
options = parser.parse_args()

batches = []
for source in options.sources or ["everyday", *LIBRARIES]:
    found = everyday() if source == "everyday" else docstring_examples(source, source_files(source))
    chosen = [snippet for snippet in found if options.named in snippet.name]
    chosen = random.Random(0).sample(chosen, min(options.most or len(chosen), len(chosen)))
    size = 1 if source == "everyday" else IN_ONE_KERNEL
    batches += [(source, chosen[start : start + size]) for start in range(0, len(chosen), size)]


def start():
    both = Both(opened)
    return lambda batch: both.differences(batch[1])


counts, kinds, opened = Counter(), Counter(), contextlib.ExitStack()
with Workers(cores(), batches, start) as workers:
    for (source, snippets), differences in workers.replies():
        if isinstance(differences, Exception):
            print(f"failed: {snippets[0].name} and those with it: {differences!r}", flush=True)
            kinds["failed"] += len(snippets)
            continue
        counts[source] += len(snippets)
        for found in differences:
            kinds[found.kind] += 1
            print(f"{found.kind}: {found.snippet}\n{found.cell.rstrip()}")
            print(f"  here: {str(found.here)[:500]}\n  real: {str(found.real)[:500]}\n", flush=True)
print(f"{counts.total()} snippets compared: {dict(counts)}. Differences: {dict(kinds) or 'none'}.")
sys.exit(bool(kinds["ending"] or kinds["failed"]))
