"""The worker process: its channel to the actor, its reports of faults, and its end."""

from __future__ import annotations

import faulthandler
import json
import os
import signal
import socket
import subprocess
import sys
import traceback
from contextlib import suppress
from typing import Any

# The descriptors that envs/python/worker.cc hands over.
PROGRAM, CHANNEL, SHARED_MEMORY, LAST_WORDS, LIFELINE = range(3, 8)
# Once the actor has gone, it gives this process five seconds to finish. It then ends the process
# group, and so a worker that hangs, and any simulator that was left behind.
WATCHDOG = "read -r _; for _ in $(seq 50); do kill -0 $PPID || break; sleep 0.1; done; kill -9 0"


def main() -> None:
    for descriptor in (PROGRAM, CHANNEL, SHARED_MEMORY, LAST_WORDS, LIFELINE):
        os.set_inheritable(descriptor, False)

    subprocess.Popen(
        ["/bin/sh", "-c", WATCHDOG],
        stdin=LIFELINE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    faulthandler.enable(LAST_WORDS)
    faulthandler.register(signal.SIGRTMAX, LAST_WORDS, chain=True)
    sys.stdout.reconfigure(line_buffering=True, errors="backslashreplace")  # type: ignore[union-attr]

    host = None
    with suppress(ConnectionError), socket.socket(fileno=CHANNEL) as channel:
        for line in channel.makefile("rb"):
            try:
                if host is None:
                    from troupe_host.host import Host  # here, to report it if numpy is missing

                    host = Host(SHARED_MEMORY)
                request = json.loads(line.decode()) if len(line) > 1 else {}
                reply = getattr(host, request.pop("do", "step"))(**request)
            except BaseException as error:
                reply = _report(error)
            channel.sendall(json.dumps(reply).encode() + b"\n" if reply else b"\n")
    if host is not None:
        host.close()


def _report(error: BaseException) -> dict[str, Any]:
    if type(error).__module__.startswith(("troupe_host", "troupe_policy")):
        return {"refusal": str(error)}
    report = traceback.TracebackException.from_exception(error)
    theirs = [
        frame
        for frame in report.stack
        if not frame.filename.startswith((f"/proc/self/fd/{PROGRAM}/", "<frozen importlib"))
    ]
    report.stack = traceback.StackSummary.from_list(theirs)
    text = "".join(report.format()).rstrip()
    if isinstance(error, ModuleNotFoundError):
        text += f"\nThe interpreter is {sys.executable}; install it there, or set env.python."
    return {"exception": text}
