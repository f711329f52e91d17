"""The errors that the command line reports in one line, without a traceback."""


class PolygradeError(Exception):
    """Something the user can put right. The message names the file and the cause."""


class Unreadable(PolygradeError):
    """A submitted file that cannot be graded as it is."""


class GraderFault(PolygradeError):
    """Our failure, or the machine's. It is never recorded as a mark."""


class BrokenCheck(GraderFault):
    """A bug in one exercise's hidden checks or reference. The other exercises are still marked."""


class CannotCross(BrokenCheck):
    """A check needs a value that cannot pass between it and the student's code."""


class SetAside(PolygradeError):
    """A submission kept the class waiting, and is to be graded afresh after the others."""
