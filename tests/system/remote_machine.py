"""Runs a command as if on another machine.

    python -m tests.system.remote_machine HIDDEN_FOLDER PORT... -- COMMAND

It gets a network namespace of its own, in which only the given loopback ports are reachable, and
a mount namespace in which the hidden folder is empty. The host's network is not altered.
"""

import ctypes
import os
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

CLONE_NEWNET = 0x40000000


def copy_stream(source, sink):
    with suppress(OSError):
        while data := source.recv(65536):
            sink.sendall(data)
    with suppress(OSError):
        sink.shutdown(socket.SHUT_RDWR)


def forward(port, host):
    """A socket belongs to the namespace of the thread that made it, and `host` is outside ours."""
    listener = socket.create_server(("127.0.0.1", port))

    def accept():
        while True:
            inner, _ = listener.accept()
            try:
                outer = host.submit(socket.create_connection, ("127.0.0.1", port)).result()
            except OSError:
                inner.close()
                continue
            for ends in [(inner, outer), (outer, inner)]:
                threading.Thread(target=copy_stream, args=ends, daemon=True).start()

    threading.Thread(target=accept, daemon=True).start()


def main():
    split = sys.argv.index("--")
    (hidden, *ports), command = sys.argv[1:split], sys.argv[split + 1 :]
    host = ThreadPoolExecutor(1)
    host.submit(os.getpid).result()
    if ctypes.CDLL(None).unshare(CLONE_NEWNET):
        sys.exit("cannot make a network namespace")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    for port in ports:
        forward(int(port), host)
    hide = ["unshare", "--mount", "sh", "-c", 'mount -t tmpfs none "$0" && exec "$@"', hidden]
    child = subprocess.Popen([*hide, *command])
    signal.signal(signal.SIGTERM, lambda *_: child.terminate())
    sys.exit(child.wait())


if __name__ == "__main__":
    main()
