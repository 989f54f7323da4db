"""The seccomp filter: the system calls that a program may make, under bubblewrap and Docker.

Any other call fails with ENOSYS, as if the kernel did not have it, which runtimes can handle.
These are left out on purpose:

- file watches, keyrings, io_uring, tracing, mounts and namespaces;
- memory that is counted for no process (memfd, System V IPC and message queues);
- POSIX timers, which could wake a paused program.
"""

import tempfile
from collections.abc import Iterator
from typing import NamedTuple

# runc 1.2.8 and 1.3.3 call `openat2` after they have loaded the filter. A filter cannot read that
# call's flags, so it is safe only while no rule restricts the flags of `open` or `openat` either.
ALLOWED = """
    read readv pread64 preadv preadv2 write writev pwrite64 pwritev pwritev2 lseek sendfile
    copy_file_range open openat openat2 creat close close_range dup dup2 dup3 pipe pipe2 ioctl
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
# These calls report success but do nothing. Another sandbox with the same file could see its locks
# and times, but Go, SQLite and `cp -p` fail if the calls do. A lower priority would stall a match.
IGNORED = "flock utime utimes utimensat futimesat setpriority sched_setaffinity"
# Runtimes try these calls and use a fallback, but only if the error is ENOSYS. Docker 20 cannot
# make that its default error, so they are listed.
NOT_IMPLEMENTED = """
    clone3 fchmodat2 epoll_pwait2 pidfd_open pidfd_send_signal memfd_create timer_create
    setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr splice mincore
    get_mempolicy set_mempolicy mbind io_uring_setup inotify_init inotify_init1
"""

# These are Linux's values. Python's own constants would be wrong on a Mac that uses Docker.
ENOSYS = 38
AF_UNIX = 1
CLONE_NAMESPACE_FLAGS = 0x7E020000
# F_DUPFD, F_GETFD, F_SETFD, F_GETFL, F_SETFL, F_DUPFD_CLOEXEC and F_GETPIPE_SZ.
FCNTL_ALLOWED = (0, 1, 2, 3, 4, 1030, 1032)
# F_SETLK, F_SETLKW, F_OFD_SETLK and F_OFD_SETLKW, which are ignored like `flock`.
FCNTL_LOCKS = (6, 7, 37, 38)
LOW_32_BITS = 0xFFFFFFFF


class SeccompRule(NamedTuple):
    """Allows or ignores some calls.

    With a `condition` of (index, mask, value), it applies only if `args[index] & mask == value`.
    """

    names: list[str]
    allow: bool
    condition: tuple[int, int, int] | None = None


def _list_rules() -> Iterator[SeccompRule]:
    yield SeccompRule(ALLOWED.split(), allow=True)
    yield SeccompRule(IGNORED.split(), allow=False)
    yield SeccompRule(["clone"], allow=True, condition=(0, CLONE_NAMESPACE_FLAGS, 0))
    yield SeccompRule(["socket", "socketpair"], allow=True, condition=(0, LOW_32_BITS, AF_UNIX))
    for command in FCNTL_ALLOWED + FCNTL_LOCKS:
        yield SeccompRule(
            ["fcntl"], allow=command in FCNTL_ALLOWED, condition=(1, LOW_32_BITS, command)
        )


def compile_bpf_filter() -> bytes:
    """Return the rules as a BPF program, for bubblewrap's `--seccomp` option."""
    import pyseccomp

    program = pyseccomp.SyscallFilter(pyseccomp.ERRNO(ENOSYS))
    for names, allow, condition in _list_rules():
        action = pyseccomp.ALLOW if allow else pyseccomp.ERRNO(0)
        comparisons = []
        if condition:
            index, mask, value = condition
            comparisons.append(pyseccomp.Arg(index, pyseccomp.MASKED_EQ, mask, value))
        for name in names:
            program.add_rule(action, name, *comparisons)
    with tempfile.TemporaryFile() as file:
        program.export_bpf(file)
        file.seek(0)
        return file.read()


def make_docker_profile() -> dict[str, object]:
    """Return the rules as a Docker seccomp profile."""
    entries = []
    for names, allow, condition in _list_rules():
        entry: dict[str, object] = {"names": names, "action": "SCMP_ACT_ALLOW"}
        if not allow:
            entry |= {"action": "SCMP_ACT_ERRNO", "errnoRet": 0}
        if condition:
            index, mask, value = condition
            comparison = {
                "index": index,
                "op": "SCMP_CMP_MASKED_EQ",
                "value": mask,
                "valueTwo": value,
            }
            entry["args"] = [comparison]
        entries.append(entry)
    entries.append(
        {"names": NOT_IMPLEMENTED.split(), "action": "SCMP_ACT_ERRNO", "errnoRet": ENOSYS}
    )
    return {"defaultAction": "SCMP_ACT_ERRNO", "defaultErrnoRet": ENOSYS, "syscalls": entries}
