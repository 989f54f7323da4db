"""The system calls that a program may make, as one list for both bubblewrap and Docker.

Any other call fails as if the kernel lacked it, which runtimes are written to cope with. Left out
on purpose are watches on files, keyrings, io_uring, tracing, mounts and namespaces; memory that no
process holds (memfd, System V, message queues); and POSIX timers, which could end a pause.
"""

import tempfile
from collections.abc import Iterator
from typing import NamedTuple

ALLOWED = """
    read readv pread64 preadv preadv2 write writev pwrite64 pwritev pwritev2 lseek sendfile
    copy_file_range open openat creat close close_range dup dup2 dup3 pipe pipe2 ioctl
    stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2 getdents getdents64
    readlink readlinkat getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat
    renameat2 link linkat symlink symlinkat mknod mknodat chmod fchmod fchmodat chown fchown
    fchownat lchown umask truncate ftruncate fallocate fadvise64 fsync fdatasync
    getxattr lgetxattr fgetxattr listxattr llistxattr flistxattr
    brk mmap mprotect munmap mremap madvise msync membarrier
    fork vfork execve execveat exit exit_group wait4 waitid prctl arch_prctl set_tid_address
    set_robust_list rseq futex restart_syscall
    getpid getppid gettid getpgid getpgrp setpgid getsid getuid geteuid getresuid getgid getegid
    getresgid getgroups setuid setreuid setresuid setgid setregid setresgid capget
    getrlimit setrlimit prlimit64 getrusage getpriority times uname sysinfo getcpu getrandom
    sched_yield sched_getaffinity sched_getparam sched_getscheduler sched_get_priority_max
    sched_get_priority_min
    kill tkill tgkill rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend
    rt_sigtimedwait sigaltstack signalfd signalfd4 pause alarm getitimer setitimer
    time gettimeofday clock_gettime clock_getres clock_nanosleep nanosleep
    timerfd_create timerfd_settime timerfd_gettime eventfd eventfd2
    poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait
    bind listen accept accept4 connect shutdown getsockname getpeername getsockopt setsockopt
    sendto sendmsg recvfrom recvmsg setsid
"""
# These succeed and do nothing. Locks and file times would be seen by another sandbox that has the
# same file, yet Go, SQLite and `cp -p` give up without them. A lower priority would stall a match.
IGNORED = "flock utime utimes utimensat futimesat setpriority sched_setaffinity"
# Runtimes try these and fall back, but only on ENOSYS, which Docker 20 cannot make the default.
MISSING = """
    clone3 openat2 fchmodat2 epoll_pwait2 pidfd_open pidfd_send_signal memfd_create timer_create
    setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr splice mincore
    get_mempolicy set_mempolicy mbind io_uring_setup inotify_init inotify_init1
"""

# Linux's numbers, which are not those of a Mac that drives a Docker engine.
ENOSYS = 38
AF_UNIX = 1
NEW_NAMESPACES = 0x7E020000
# Duplicate, descriptor flags, status flags, and a pipe's size.
FCNTL_ALLOWED = (0, 1, 2, 3, 4, 1030, 1032)
FCNTL_LOCKS = (6, 7, 37, 38)
WORD = 0xFFFFFFFF


class Rule(NamedTuple):
    """Allow these calls or ignore them, perhaps only where `argument & mask == value`."""

    names: list[str]
    allow: bool
    condition: tuple[int, int, int] | None = None


def rules() -> Iterator[Rule]:
    yield Rule(ALLOWED.split(), allow=True)
    yield Rule(IGNORED.split(), allow=False)
    yield Rule(["clone"], allow=True, condition=(0, NEW_NAMESPACES, 0))
    yield Rule(["socket", "socketpair"], allow=True, condition=(0, WORD, AF_UNIX))
    for command in FCNTL_ALLOWED + FCNTL_LOCKS:
        yield Rule(["fcntl"], allow=command in FCNTL_ALLOWED, condition=(1, WORD, command))


def compiled() -> bytes:
    """The rules as the kernel takes them."""
    import pyseccomp

    program = pyseccomp.SyscallFilter(pyseccomp.ERRNO(ENOSYS))
    for names, allow, condition in rules():
        action = pyseccomp.ALLOW if allow else pyseccomp.ERRNO(0)
        tests = []
        if condition:
            argument, mask, value = condition
            tests.append(pyseccomp.Arg(argument, pyseccomp.MASKED_EQ, mask, value))
        for name in names:
            program.add_rule(action, name, *tests)
    with tempfile.TemporaryFile() as file:
        program.export_bpf(file)
        file.seek(0)
        return file.read()


def docker_profile() -> dict[str, object]:
    """The rules as Docker takes them."""
    entries = []
    for names, allow, condition in rules():
        entry: dict[str, object] = {"names": names, "action": "SCMP_ACT_ALLOW"}
        if not allow:
            entry |= {"action": "SCMP_ACT_ERRNO", "errnoRet": 0}
        if condition:
            argument, mask, value = condition
            test = {"index": argument, "op": "SCMP_CMP_MASKED_EQ", "value": mask, "valueTwo": value}
            entry["args"] = [test]
        entries.append(entry)
    entries.append({"names": MISSING.split(), "action": "SCMP_ACT_ERRNO", "errnoRet": ENOSYS})
    return {"defaultAction": "SCMP_ACT_ERRNO", "defaultErrnoRet": ENOSYS, "syscalls": entries}
