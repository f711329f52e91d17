#!/usr/bin/env bash
# Install what grading needs, then prove that the solved notebook gets full marks.
set -euo pipefail
umask 022  # student code runs as another user, who must be able to import these packages
root=${AUTOGRADER_ROOT:-/autograder}
wanted=$(<"$root/source/python-version")

# A final release, no older than the instructor's, that a user other than root can run.
suits='
import os, subprocess, sys
assert sys.version_info[:2] >= tuple(map(int, sys.argv[1].split(".")))
assert sys.version_info.releaselevel == "final"
os.setgroups([]); os.setgid(65534); os.setuid(65534)
subprocess.check_call([sys.executable, "-I", "-c", "import ctypes, ensurepip, ssl, venv"])
'

find_python() {
    for python in $(type -aP "python$wanted" python3 python3.{11..19}); do
        "$python" -I -c "$suits" "$wanted" 2>/dev/null && return
    done
    return 1
}

if ! find_python; then
    # Ubuntu 22.04 has Python 3.10, and only a release candidate of 3.11.
    export DEBIAN_FRONTEND=noninteractive
    apt-get update
    apt-get install -y --no-install-recommends ca-certificates gnupg software-properties-common
    add-apt-repository -y ppa:deadsnakes/ppa
    apt-get install -y --no-install-recommends "python$wanted-venv" libseccomp2
    find_python || { echo "Python $wanted could not be installed on this image." >&2; exit 1; }
fi

"$python" -m venv "$root/environment"
"$root/environment/bin/python" -m pip install --no-cache-dir --disable-pip-version-check \
    -r "$root/source/requirements.txt"
"$BASH" "$root/source/run_autograder" rehearse
