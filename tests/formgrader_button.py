"""Make the call that one of formgrader's buttons makes: formgrader_button.py BUTTON ARGUMENTS."""

import json
import sys

from nbgrader.apps import NbGraderAPI
from nbgrader.apps.baseapp import NbGrader

app = NbGrader()
app.load_config_file()
print(json.dumps(getattr(NbGraderAPI(config=app.config), sys.argv[1])(*sys.argv[2:])))
