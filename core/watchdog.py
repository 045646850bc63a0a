"""End a process tree if we are killed outright. An orphaned tool would go on writing under the next run."""

import ctypes
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

if sys.platform == "win32":
    from ctypes.wintypes import DWORD, HANDLE

    _KILL_ON_JOB_CLOSE = 0x2000
    _EXTENDED_LIMITS = 9
    _SET_QUOTA_AND_TERMINATE = 0x0101

    class _JobLimits(ctypes.Structure):
        """JOBOBJECT_EXTENDED_LIMIT_INFORMATION on 64-bit Windows. Only its flags are set."""

        _fields_ = (("times", ctypes.c_int64 * 2), ("flags", DWORD), ("others", ctypes.c_int64 * 15))

    @contextmanager
    def watchdog(pid: int) -> Iterator[None]:
        """The process joins a job, and so does all that it starts. Windows ends a job when our handle to it closes."""
        kernel = ctypes.WinDLL("kernel32")
        kernel.CreateJobObjectW.restype = kernel.OpenProcess.restype = HANDLE
        job = HANDLE(kernel.CreateJobObjectW(None, None))
        process = HANDLE(kernel.OpenProcess(_SET_QUOTA_AND_TERMINATE, False, pid))
        try:
            limits = _JobLimits(flags=_KILL_ON_JOB_CLOSE)
            kernel.SetInformationJobObject(job, _EXTENDED_LIMITS, ctypes.byref(limits), ctypes.sizeof(limits))
            kernel.AssignProcessToJobObject(job, process)  # it fails for a process that has already ended
            yield
        finally:
            kernel.CloseHandle(process)
            kernel.CloseHandle(job)

else:

    @contextmanager
    def watchdog(pid: int) -> Iterator[None]:
        """A shell waits for a line from us, and kills the process group if our pipe closes without one."""
        command, quiet = ["/bin/sh", "-c", 'read -r line || kill -s KILL -- "-$0"', str(pid)], subprocess.DEVNULL
        shell = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, start_new_session=True)
        try:
            yield
        finally:
            shell.communicate(b"stand down\n")
