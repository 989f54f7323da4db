"""Runs a command as if on another machine: `python -m tests.system.afar HIDDEN PORT... -- COMMAND`.

It gets a network namespace of its own, in which only the given loopback ports lead anywhere, and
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


def pump(source, sink):
    with suppress(OSError):
        while data := source.recv(65536):
            sink.sendall(data)
    with suppress(OSError):
        sink.shutdown(socket.SHUT_RDWR)


def forward(port, home):
    """A socket belongs to the namespace of the thread that made it, and `home` stayed behind."""
    listener = socket.create_server(("127.0.0.1", port))

    def accept():
        while True:
            near, _ = listener.accept()
            try:
                far = home.submit(socket.create_connection, ("127.0.0.1", port)).result()
            except OSError:
                near.close()
                continue
            for ends in [(near, far), (far, near)]:
                threading.Thread(target=pump, args=ends, daemon=True).start()

    threading.Thread(target=accept, daemon=True).start()


def main():
    split = sys.argv.index("--")
    (hidden, *ports), command = sys.argv[1:split], sys.argv[split + 1 :]
    home = ThreadPoolExecutor(1)
    home.submit(os.getpid).result()
    if ctypes.CDLL(None).unshare(CLONE_NEWNET):
        sys.exit("cannot make a network namespace")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    for port in ports:
        forward(int(port), home)
    hide = ["unshare", "--mount", "sh", "-c", 'mount -t tmpfs none "$0" && exec "$@"', hidden]
    child = subprocess.Popen([*hide, *command])
    signal.signal(signal.SIGTERM, lambda *_: child.terminate())
    sys.exit(child.wait())


if __name__ == "__main__":
    main()
