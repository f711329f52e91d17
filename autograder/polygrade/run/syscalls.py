"""The seccomp filter: what Landlock does not cover."""

import errno
import os
import socket
import tempfile

_REFUSED = """
    socket connect bind listen accept accept4 io_uring_setup ptrace process_vm_readv
    process_vm_writev process_madvise pidfd_getfd bpf perf_event_open userfaultfd keyctl add_key
    request_key shmget shmat shmctl semget semop semtimedop semctl msgget msgsnd msgrcv msgctl
    mq_open mq_unlink unshare setns mount umount2 pivot_root chroot open_by_handle_at
    inotify_add_watch fanotify_init memfd_create memfd_secret migrate_pages move_pages
    ioprio_set syslog
"""
# Reported as done, because ordinary code such as shutil.copy calls them. Landlock does not guard
# a file's mode, owner or times, and a process that left its group would outlive the run.
_IGNORED = """
    chmod fchmod fchmodat chown fchown lchown fchownat utime utimes utimensat futimesat setxattr
    lsetxattr fsetxattr removexattr lremovexattr fremovexattr setsid setpgid
"""
_UNSUPPORTED = "fallocate openat2 clone3"
# fchmodat2, setxattrat, removexattrat and file_setattr, by the number that they have on every
# architecture, since libseccomp may be older than they are.
_TOO_NEW = (452, 463, 466, 469)
_SELF_ONLY = "prlimit64 sched_setaffinity sched_setscheduler sched_setparam sched_setattr"
_SIGNALS = "kill tgkill rt_sigqueueinfo rt_tgsigqueueinfo"
# TIOCSTI, FS_IOC_SETFLAGS, FS_IOC_FSSETXATTR, FIOSETOWN and SIOCSPGRP.
_IOCTLS = (0x5412, 0x40086602, 0x401C5820, 0x8901, 0x8902)
_F_SETOWN, _F_SETOWN_EX, _F_SETLEASE = 8, 15, 1024
_CLONE_NEWUSER = 0x10000000
PR_SET_PDEATHSIG = 1
_LOW_BITS = 0xFFFFFFFF


def compile_filter(landlock_abi: int, pid: int = 0) -> bytes:
    """The filter as a BPF program. Before Landlock 6 it is for the one process `pid`."""
    import pyseccomp as seccomp

    rules = seccomp.SyscallFilter(seccomp.ALLOW)

    def answer(code: int, calls: str, *conditions: object) -> None:
        for call in calls.split():
            rules.add_rule(seccomp.ERRNO(code), call, *conditions)

    def has(argument: int, value: int, mask: int = _LOW_BITS) -> object:
        return seccomp.Arg(argument, seccomp.MASKED_EQ, mask, value)

    answer(errno.EPERM, _REFUSED)
    answer(0, _IGNORED)
    answer(errno.ENOSYS, _UNSUPPORTED)
    for number in _TOO_NEW:
        rules.add_rule(seccomp.ERRNO(errno.ENOSYS), number)
    answer(errno.EPERM, "clone", has(0, _CLONE_NEWUSER, _CLONE_NEWUSER))
    answer(errno.EPERM, _SELF_ONLY, seccomp.Arg(0, seccomp.NE, 0))
    answer(errno.EPERM, "setpriority", seccomp.Arg(0, seccomp.NE, os.PRIO_PROCESS))
    answer(errno.EPERM, "setpriority", seccomp.Arg(1, seccomp.NE, 0))
    answer(errno.EPERM, "prctl", has(0, PR_SET_PDEATHSIG))
    # asyncio needs a stream pair. A datagram pair could still send to a named socket.
    answer(errno.EPERM, "socketpair", seccomp.Arg(0, seccomp.NE, socket.AF_UNIX))
    answer(errno.EPERM, "socketpair", has(1, socket.SOCK_DGRAM, socket.SOCK_DGRAM))
    for request in _IOCTLS:
        answer(errno.EPERM, "ioctl", has(1, request))
    for command in (_F_SETOWN, _F_SETOWN_EX, _F_SETLEASE):
        answer(errno.EPERM, "fcntl", has(1, command))
    if landlock_abi < 3:
        answer(errno.EPERM, "truncate")
        for mode in (os.O_RDONLY, os.O_ACCMODE):
            for call, flags in (("open", 1), ("openat", 2)):
                answer(errno.EPERM, call, has(flags, os.O_TRUNC | mode, os.O_TRUNC | os.O_ACCMODE))
    if pid:
        answer(errno.EPERM, _SIGNALS, seccomp.Arg(0, seccomp.NE, pid))
        answer(errno.EPERM, "tkill pidfd_send_signal")
    with tempfile.TemporaryFile() as program:
        rules.export_bpf(program)
        program.seek(0)
        return program.read()
