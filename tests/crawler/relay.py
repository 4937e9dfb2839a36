"""A TCP relay on loopback that can fall silent while its connections stay open."""

import select
import socket
import threading
from contextlib import suppress


class Relay:
    def __init__(self, port):
        self._target = ("127.0.0.1", port)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self.is_frozen = False  # whether new connections are silent too
        self.swallowed = 0
        self._sockets, self._silent = [], set()
        self._fatal = None

    def __enter__(self):
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *_):
        for each in (self._listener, *self._sockets):
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
            each.close()

    def freeze(self):
        self.is_frozen = True
        self._silent.update(self._sockets)

    def freeze_one_after(self, content):
        """Silence, for good, the next connection that passes on these bytes."""
        self._fatal = content

    def _accept(self):
        with suppress(OSError):
            while True:
                pair = self._listener.accept()[0], socket.create_connection(self._target)
                self._sockets += pair
                self._silent.update(pair if self.is_frozen else ())
                threading.Thread(target=self._pass_on, args=pair, daemon=True).start()

    def _pass_on(self, client, server):
        with suppress(OSError, ValueError):
            while True:
                source = select.select([client, server], [], [])[0][0]
                content, other = source.recv(65536), server if source is client else client
                if source in self._silent:  # not even a hang-up gets through
                    self.swallowed += 1
                    return
                if not content:
                    other.shutdown(socket.SHUT_RDWR)
                    return
                other.sendall(content)
                if self._fatal and self._fatal in content:
                    self._fatal = None
                    self._silent.update((client, server))
