import sys
from pathlib import Path

from polygrade.runners.gradescope.container import main

main(sys.argv[1], Path(sys.argv[2]).resolve())
