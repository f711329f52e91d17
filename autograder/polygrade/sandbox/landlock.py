"""Landlock: which of its rights this kernel really takes, and rules made of those."""

import os
import stat
from collections.abc import Iterable
from pathlib import Path

from py_landlock import AccessFs, LandlockError, Scope, abi, landlock_sys

from polygrade.sandbox.linux import PR_SET_NO_NEW_PRIVS, prctl

READ = int(AccessFs.READ_FILE | AccessFs.EXECUTE | AccessFs.READ_DIR)
LIST = int(AccessFs.READ_DIR)
WRITE = int(~(AccessFs.MAKE_CHAR | AccessFs.MAKE_BLOCK | AccessFs.IOCTL_DEV))
DEVICE = int(AccessFs.READ_FILE | AccessFs.WRITE_FILE | AccessFs.IOCTL_DEV)
_OF_FILES = int(DEVICE | AccessFs.EXECUTE | AccessFs.TRUNCATE)


class Landlock:
    """Some kernels report a version and refuse one of its rights, so each right is tried."""

    def __init__(self, newest: int) -> None:
        version = abi.ABIVersion(min(landlock_sys.get_abi_version(), newest))
        self.files = sum(int(r) for r in abi.get_supported_fs(version) if _is_taken(r, 0, 0))
        self.scopes = sum(s for s in abi.get_supported_scope(version) if _is_taken(0, 0, s))
        self.network = sum(r for r in abi.get_supported_net(version) if _is_taken(0, r, 0))
        if ~self.files & abi.get_supported_fs(abi.ABIVersion(1)):
            raise LandlockError("this kernel's Landlock refuses its basic rights")

    @property
    def guards_signals(self) -> bool:
        return bool(self.scopes & Scope.SIGNAL)

    @property
    def guards_truncation(self) -> bool:
        return bool(self.files & AccessFs.TRUNCATE)

    @property
    def allows_moves(self) -> bool:
        """Whether a file can be moved or linked into another folder."""
        return bool(self.files & AccessFs.REFER)

    def ruleset(self, rules: Iterable[tuple[Path, int]], with_tcp: bool = False) -> int:
        """A descriptor for `enforce`, which allows these rights below these paths."""
        network = 0 if with_tcp else self.network
        ruleset = landlock_sys.create_ruleset(
            landlock_sys.RulesetAttr(self.files, network, self.scopes)
        )
        for path, rights in rules:
            place = os.open(path, os.O_PATH)
            is_folder = stat.S_ISDIR(os.fstat(place).st_mode)
            if allowed := rights & self.files & (-1 if is_folder else _OF_FILES):
                landlock_sys.add_rule(ruleset, landlock_sys.PathBeneathAttr(allowed, place))
            os.close(place)
        return ruleset


def enforce(ruleset: int) -> None:
    prctl(PR_SET_NO_NEW_PRIVS, 1)
    landlock_sys.restrict_self(landlock_sys.RulesetFd(ruleset), None)
    os.close(ruleset)


def _is_taken(files: int, network: int, scopes: int) -> bool:
    try:
        os.close(landlock_sys.create_ruleset(landlock_sys.RulesetAttr(files, network, scopes)))
    except LandlockError:
        return False
    return True
