"""The reference answer to every graded problem, by name."""

from .level1 import *
from .level2 import *
from .level3 import *
from .level4 import *
from .level5 import *
