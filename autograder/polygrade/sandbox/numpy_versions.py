"""Recognise an error that NumPy 1.26 and the newest NumPy do not both raise."""

import re

_ONLY_IN_SOME = re.compile(
    r"NAN|RankWarning|(cum)?product|in1d|math|msort|trapz"
    r"|a(cos|sin|tan)h?|atan2|astype|bool|concat|cumulative_(prod|sum)|diagonal|long|matmul"
    r"|matrix_transpose|matvec|(matrix|vector)_norm|outer|permute_dims|pow|svdvals|trace|trapezoid"
    r"|unique_(all|counts|inverse|values)|unstack|vecdot|vecmat"
)
_MISSING = re.compile(
    r"module 'numpy(?:\.linalg)?' has no attribute '(\w+)'"
    r"|cannot import name '(\w+)' from 'numpy"
)
# An array of one element once counted as a number. The error does not say how many it had.
_CHANGED = re.compile(
    r"`[\w.]+` was removed .*NumPy 2|only 0-dimensional arrays|Unable to avoid copy while"
    r"|'numpy\.\w+' object has no attribute '(itemset|mT|newbyteorder|ptp|tostring)'"
)


def is_about_the_version(message: str) -> bool:
    if missing := _MISSING.match(message):
        import numpy

        name, expired = missing[1] or missing[2], getattr(numpy, "__expired_attributes__", ())
        return name in expired or bool(_ONLY_IN_SOME.fullmatch(name))
    return bool(_CHANGED.match(message))
