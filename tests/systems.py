"""The systems that polygrade supports, each as the ceiling under which this one acts like it."""

import os
import subprocess

SYSTEMS = {
    "this system": os.environ.get("POLYGRADE_CEILING", ""),
    "Ubuntu 22.04": "landlock=1",
    "Ubuntu 24.04": "landlock=4 namespaces=false",
    "a container": "namespaces=false",
    "a container on Ubuntu 22.04": "landlock=1 namespaces=false",
    "the least": "landlock=1 namespaces=false broker=false",
}
_TRIAL = "unshare --map-root-user --net --pid --fork --mount-proc true"
_ALLOWS_NAMESPACES = not subprocess.run(_TRIAL, shell=True, capture_output=True).returncode


def has_namespaces(system="this system"):
    return _ALLOWS_NAMESPACES and "namespaces=false" not in SYSTEMS[system]


def is_weaker(system="this system"):
    return not has_namespaces(system) or "broker=false" in SYSTEMS[system]
