"""The clients that `capture` needs and `tftp` cannot be: slow, repetitive or wrong. Usage: client.py SCENE SERVER"""

import socket
import struct
import sys
import time

READ, WRITE, DATA, ACK = 1, 2, 3, 4
# Longer than the mapping's window, so that the order of packets is beyond doubt.
PAUSE = 0.15


class Client:
    def __init__(self, server: str, opcode: int, name: str) -> None:
        self.socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self.socket.settimeout(20)
        self.socket.sendto(struct.pack("!H", opcode) + name.encode() + b"\0octet\0", (server, 69))
        _, self.peer = self.socket.recvfrom(1024)

    def say(self, opcode: int, block: int, data: bytes = b"") -> None:
        time.sleep(PAUSE)
        self.socket.sendto(struct.pack("!HH", opcode, block) + data, self.peer)


def silent(server: str) -> None:
    """Lets block 1 come twice and acknowledges both copies, then never acknowledges block 2."""
    client = Client(server, READ, "two")
    client.socket.recv(1024)
    client.say(ACK, 1)
    client.say(ACK, 1)
    time.sleep(66)


def dally(server: str) -> None:
    """Sends the first block twice and the last three times, as if their ACKs were lost."""
    client = Client(server, WRITE, "again")
    for block, size in [(1, 512), (1, 512), (2, 9), (2, 9), (2, 9)]:
        client.say(DATA, block, b"x" * size)
    time.sleep(PAUSE)


def wrong(server: str) -> None:
    """An ACK comes from another port, and then one for a block that was never sent."""
    client = Client(server, READ, "two")
    time.sleep(PAUSE)
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as stranger:
        stranger.sendto(struct.pack("!HH", ACK, 1), client.peer)
    for block in (7, 1, 2):
        client.say(ACK, block)


if __name__ == "__main__":
    {"silent": silent, "dally": dally, "wrong": wrong}[sys.argv[1]](sys.argv[2])
