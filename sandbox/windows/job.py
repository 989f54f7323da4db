"""A job object: a group of processes that Windows kills when its owner ends, however it ends."""

import ctypes
import subprocess
import sys
from ctypes import wintypes
from typing import Any

assert sys.platform == "win32"

_CREATE_SUSPENDED = 0x4
_EXTENDED_LIMIT_INFORMATION = 9
_KILL_ON_JOB_CLOSE = 0x2000
# Without this, a bot that crashes would wait for someone to close a dialog.
_DIE_ON_UNHANDLED_EXCEPTION = 0x400

_kernel32 = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel32.CreateJobObjectW.restype = wintypes.HANDLE
_ntdll = ctypes.WinDLL("ntdll")


class _BasicLimits(ctypes.Structure):
    _fields_ = [
        ("user_time_limits", wintypes.LARGE_INTEGER * 2),
        ("flags", wintypes.DWORD),
        ("working_set_sizes", ctypes.c_size_t * 2),
        ("active_process_limit", wintypes.DWORD),
        ("affinity", ctypes.c_size_t),
        ("priority_and_scheduling_classes", wintypes.DWORD * 2),
    ]


class _ExtendedLimits(ctypes.Structure):
    _fields_ = [
        ("basic", _BasicLimits),
        ("io_counters", wintypes.ULARGE_INTEGER * 6),
        ("memory_limits_and_peaks", ctypes.c_size_t * 4),
    ]


def _check(result: int | None) -> int:
    if not result:
        raise ctypes.WinError(ctypes.get_last_error())
    return result


class Job:
    def __init__(self) -> None:
        self._handle = wintypes.HANDLE(_check(_kernel32.CreateJobObjectW(None, None)))
        limits = _ExtendedLimits()
        limits.basic.flags = _KILL_ON_JOB_CLOSE | _DIE_ON_UNHANDLED_EXCEPTION
        _check(
            _kernel32.SetInformationJobObject(
                self._handle,
                _EXTENDED_LIMIT_INFORMATION,
                ctypes.byref(limits),
                ctypes.sizeof(limits),
            )
        )

    def spawn(self, command: list[str], **options: Any) -> subprocess.Popen[bytes]:
        """Start a process in this job. It gets its own group, so Ctrl-C does not reach it."""
        # It starts suspended, so that it cannot start another process before it is in the job.
        flags = _CREATE_SUSPENDED | subprocess.CREATE_NEW_PROCESS_GROUP
        child = subprocess.Popen(command, creationflags=flags, **options)
        process = wintypes.HANDLE(int(vars(child)["_handle"]))
        try:
            _check(_kernel32.AssignProcessToJobObject(self._handle, process))
        except BaseException:
            child.kill()
            raise
        # `Popen` closes the handle of the first thread, which `ResumeThread` would need.
        _ntdll.NtResumeProcess(process)
        return child

    def kill(self) -> None:
        _kernel32.TerminateJobObject(self._handle, 1)

    def close(self) -> None:
        _kernel32.CloseHandle(self._handle)
