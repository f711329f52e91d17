"""The seccomp filter: what Landlock and namespaces do not cover."""

import contextlib
import ctypes
import errno
import os
import socket
import struct
import tempfile
from dataclasses import dataclass

from polygrade.sandbox.linux import PR_SET_NO_NEW_PRIVS, PR_SET_PDEATHSIG, call, prctl

_REFUSED = """
    io_uring_setup ptrace process_vm_readv process_vm_writev process_madvise pidfd_getfd bpf
    perf_event_open userfaultfd keyctl add_key request_key shmget shmat shmctl semget semop
    semtimedop semctl msgget msgsnd msgrcv msgctl mq_open mq_unlink unshare setns mount umount2
    pivot_root chroot open_by_handle_at inotify_add_watch fanotify_init memfd_create memfd_secret
    migrate_pages move_pages ioprio_set syslog
"""
# Reported as done, because ordinary code such as shutil.copy calls them, and Landlock does not
# guard a file's owner, mode or times.
_IGNORED = "chown fchown lchown fchownat utime utimes futimesat"
_ATTRIBUTES = "setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr"
MODES_AND_TIMES = "chmod fchmod fchmodat utimensat"
MOVES = "rename renameat renameat2 link linkat"
SIGNALS = "kill tgkill rt_sigqueueinfo rt_tgsigqueueinfo"
_UNSUPPORTED = "fallocate openat2 clone3"
# fchmodat2, setxattrat, removexattrat and file_setattr, by the number that they have on every
# architecture, since libseccomp may be older than they are.
_TOO_NEW = (452, 463, 466, 469)
_SELF_ONLY = "prlimit64 sched_setaffinity sched_setscheduler sched_setparam sched_setattr"
_FAMILIES = (socket.AF_UNIX, socket.AF_INET, socket.AF_INET6)
_PROTOCOLS = (0, socket.IPPROTO_TCP, socket.IPPROTO_UDP)
# TIOCSTI, FS_IOC_SETFLAGS, FS_IOC_FSSETXATTR, FIOSETOWN and SIOCSPGRP.
_IOCTLS = (0x5412, 0x40086602, 0x401C5820, 0x8901, 0x8902)
_F_SETOWN, _F_SETOWN_EX, _F_SETLEASE = 8, 15, 1024
_CLONE_NEWUSER = 0x10000000
_SET_MODE_FILTER, _NEW_LISTENER = 1, 8
_LOW_BITS, _SIGN_BIT = 0xFFFFFFFF, 0x80000000


@dataclass(frozen=True)
class Abilities:
    """What guards a child besides the filter. The filter makes up for each that is missing."""

    namespaces: bool = False
    broker: bool = False
    guards_signals: bool = False
    guards_truncation: bool = False
    guards_modes: bool = False
    allows_moves: bool = False

    @property
    def needs_pid(self) -> bool:
        """Whether a child can be allowed no signal but to itself."""
        return not (self.namespaces or self.guards_signals or self.broker)


def compile_filter(abilities: Abilities, pid: int = 0) -> bytes:
    """The filter as a BPF program. If it `needs_pid`, it is for that one process."""
    import pyseccomp as seccomp

    rules = seccomp.SyscallFilter(seccomp.ALLOW)
    with contextlib.suppress(OSError):  # as a tree it is quicker to load, from libseccomp 2.5
        rules.set_attr(seccomp.Attr.CTL_OPTIMIZE, 2)
    refuse, ignore = seccomp.ERRNO(errno.EPERM), seccomp.ERRNO(0)

    def answer(action: int, calls: str, *conditions: object) -> None:
        for name in calls.split():
            rules.add_rule(action, name, *conditions)

    def has(argument: int, value: int, mask: int = _LOW_BITS) -> object:
        return seccomp.Arg(argument, seccomp.MASKED_EQ, mask, value)

    def allow_only(name: str, argument: int, values: tuple[int, ...]) -> None:
        answer(refuse, name, seccomp.Arg(argument, seccomp.GT, max(values)))
        for other in set(range(max(values))) - set(values):
            answer(refuse, name, has(argument, other))

    answer(refuse, _REFUSED)
    answer(ignore, _IGNORED)
    answer(seccomp.ERRNO(errno.ENOSYS), _UNSUPPORTED)
    answer(seccomp.ERRNO(errno.EOPNOTSUPP), _ATTRIBUTES)  # as on a file system that has none
    for number in _TOO_NEW:
        rules.add_rule(seccomp.ERRNO(errno.ENOSYS), number)
    answer(refuse, "clone", has(0, _CLONE_NEWUSER, _CLONE_NEWUSER))
    answer(refuse, _SELF_ONLY, seccomp.Arg(0, seccomp.NE, 0))
    answer(refuse, "setpriority", seccomp.Arg(0, seccomp.NE, os.PRIO_PROCESS))
    answer(refuse, "setpriority", seccomp.Arg(1, seccomp.NE, 0))
    answer(refuse, "prctl", has(0, PR_SET_PDEATHSIG))
    answer(refuse, "socketpair", seccomp.Arg(0, seccomp.NE, socket.AF_UNIX))
    for request in _IOCTLS:
        answer(refuse, "ioctl", has(1, request))
    for command in (_F_SETOWN, _F_SETOWN_EX, _F_SETLEASE):
        answer(refuse, "fcntl", has(1, command))
    if abilities.namespaces:
        allow_only("socket", 0, _FAMILIES)
        allow_only("socket", 2, _PROTOCOLS)
    else:
        answer(refuse, "socket connect bind listen accept accept4")
        # asyncio needs a stream pair. A datagram pair could still send to a named socket.
        answer(refuse, "socketpair", has(1, socket.SOCK_DGRAM, socket.SOCK_DGRAM))
        answer(ignore, "setsid setpgid")  # a process that left its group would outlive the run
        if abilities.guards_signals:  # a group that it believes to be its own is the notebook's
            answer(refuse, "kill", has(0, 0))
            answer(refuse, "kill", has(0, _SIGN_BIT, _SIGN_BIT))
        else:
            answer(refuse, "tkill pidfd_send_signal")
            if abilities.broker:
                answer(seccomp.NOTIFY, SIGNALS)
            else:
                answer(refuse, SIGNALS, seccomp.Arg(0, seccomp.NE, pid))
    if not abilities.guards_modes:
        answer(seccomp.NOTIFY if abilities.broker else ignore, MODES_AND_TIMES)
    if abilities.broker and not abilities.allows_moves:
        answer(seccomp.NOTIFY, MOVES)
    if not (abilities.guards_truncation or abilities.namespaces):  # in which others' are read-only
        answer(refuse, "truncate")
        for mode in (os.O_RDONLY, os.O_ACCMODE):
            for name, flags in (("open", 1), ("openat", 2)):
                answer(refuse, name, has(flags, os.O_TRUNC | mode, os.O_TRUNC | os.O_ACCMODE))
    with tempfile.TemporaryFile() as program:
        rules.export_bpf(program)
        program.seek(0)
        return program.read()


def load_filter(program: bytes, brokered: bool) -> int:
    """If `brokered`, returns the descriptor on which the broker hears of calls."""
    prctl(PR_SET_NO_NEW_PRIVS, 1)
    code = ctypes.create_string_buffer(program)
    header = struct.pack("HP", len(program) // 8, ctypes.addressof(code))
    return call("syscall", number_of("seccomp"), _SET_MODE_FILTER, _NEW_LISTENER * brokered, header)


def number_of(name: str) -> int:
    import pyseccomp

    return int(pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, name))
