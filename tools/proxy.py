"""A relay on loopback that makes a database server seem far away, and counts round trips."""

from __future__ import annotations

import copy
import queue
import socket
import threading
import time
from contextlib import suppress

from databases import Engine


class Proxy:
    """While it is entered, `engine` is the same server behind the relay. The delay does not limit throughput."""

    def __init__(self, server: Engine, round_trip_seconds: float = 0, host: str = "127.0.0.1") -> None:
        self.server_port, self.delay = server.port, round_trip_seconds / 2
        self.listener = socket.create_server((host, 0))
        self.engine = copy.copy(server)
        self.engine.port = self.listener.getsockname()[1]
        self.connections = 0
        self.round_trips = 0  # the times that a client has spoken after hearing from the server

    def __enter__(self) -> Proxy:
        threading.Thread(target=self.accept, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()

    def accept(self) -> None:
        with suppress(OSError):
            while True:
                client = self.listener.accept()[0]
                self.connections += 1
                threading.Thread(target=self.relay, args=(client,), daemon=True).start()

    def relay(self, client: socket.socket) -> None:
        with client, socket.create_connection(("127.0.0.1", self.server_port)) as server:
            answered = threading.Event()
            back = threading.Thread(target=self.carry, args=(server, client, answered, False), daemon=True)
            back.start()
            self.carry(client, server, answered, True)
            back.join()

    def carry(self, source: socket.socket, target: socket.socket, answered: threading.Event, asks: bool) -> None:
        target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        under_way: queue.SimpleQueue[tuple[float, bytes]] = queue.SimpleQueue()

        def deliver() -> None:
            with suppress(OSError):
                while (packet := under_way.get())[1]:
                    time.sleep(max(0, packet[0] - time.monotonic()))
                    if not asks:
                        answered.set()
                    target.sendall(packet[1])
                target.shutdown(socket.SHUT_WR)

        delivery = threading.Thread(target=deliver, daemon=True)
        delivery.start()
        with suppress(OSError):
            while data := source.recv(1 << 20):
                if asks and answered.is_set():
                    answered.clear()
                    self.round_trips += 1
                under_way.put((time.monotonic() + self.delay, data))
        under_way.put((0, b""))
        delivery.join()
