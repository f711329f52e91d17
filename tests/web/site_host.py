"""A process that runs `polygrade serve` once for each line of arguments that it reads.

A site's start is mostly imports and warming its graders. Here the imports are paid for once, a
grader starts when work comes, and it stays for any later site with the very same assignments.
The pauses between two looks for changes are short, and all its sites have one signing key.
"""

import contextlib
import functools
import json
import sys

from polygrade.cli.startup import tune_process

tune_process()

from joserfc.jwk import RSAKey  # noqa: E402

from polygrade.cli.app import app  # noqa: E402
from polygrade.runners.local_pool import LocalPool  # noqa: E402
from polygrade.web.site import graders, queue, upkeep  # noqa: E402
from polygrade.web.site.lti import courier  # noqa: E402

pools = []


class KeptPool:
    def __init__(self, *terms):
        if terms not in (known for known, _ in pools):
            pools.append((terms, LocalPool(*terms)))
        pool = next(pool for known, pool in pools if known == terms)
        self.width, self.grade = pool.width, pool.grade

    def warm_up(self, names):
        pass

    def close(self):
        pass


graders.LocalPool = KeptPool
RSAKey.generate_key = functools.cache(RSAKey.generate_key)
upkeep._QUIET_SECONDS = queue._RETRY_SECONDS = 0.25
courier.LOOK_SECONDS, courier.FIRST_PAUSE_SECONDS = 0.1, 1

with contextlib.ExitStack() as ending:
    ending.callback(lambda: [pool.close() for _, pool in pools])
    for line in sys.stdin:
        app(json.loads(line), standalone_mode=False)
        print("Stopped.", flush=True)
