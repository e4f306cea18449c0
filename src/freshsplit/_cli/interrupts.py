"""Let Ctrl-C stop a query.

Python handles a signal on the main thread, which DuckDB may keep for as long as the query runs.
"""

import signal
import socket
import sys
import threading


def watch() -> None:
    reader, writer = socket.socketpair()
    writer.setblocking(False)
    signal.set_wakeup_fd(writer.detach())
    threading.Thread(target=_pass_on, args=[reader], daemon=True).start()


def _pass_on(signals: socket.socket) -> None:
    while received := signals.recv(1):
        # The server takes the signal itself, and finishes its requests.
        is_ours = signal.getsignal(signal.SIGINT) is signal.default_int_handler
        connection = sys.modules.get("freshsplit._sql.connection")
        if (
            received[0] == signal.SIGINT
            and is_ours
            and connection
            and hasattr(connection, "interrupt")
        ):
            connection.interrupt()
