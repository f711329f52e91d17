"""A digest of all that decides a figure's picture. The pickle is only hashed, and never loaded."""

import hashlib
import pickle
from types import FunctionType, SimpleNamespace
from typing import Any

from matplotlib import rcParams
from matplotlib.figure import Figure
from matplotlib.transforms import TransformNode

from polygrade.model.libraries import is_familiar


def figure_digest(figure: Figure) -> str:
    """Empty if the figure holds code, such as a formatter, that a pickle would only name."""
    digest = hashlib.sha256()
    try:
        _Pickler(SimpleNamespace(write=digest.update), 5).dump((figure, [*dict.items(rcParams)]))
    except Exception:
        return ""
    return digest.hexdigest()


class _Pickler(pickle.Pickler):
    def reducer_override(self, part: Any) -> Any:
        if isinstance(part, TransformNode):  # it lists its users by their addresses in memory
            return type(part), (), {**vars(part), "_parents": None}
        if isinstance(part, type | FunctionType) and not is_familiar(part.__module__):
            raise pickle.PicklingError(part)
        return NotImplemented
