"""A TFTP server for one transfer at a time, in octet mode. Its caller brings the datagrams, the files and the time."""

import struct
from collections.abc import Callable
from typing import BinaryIO

READ, WRITE, DATA, ACK, ERROR = range(1, 6)
NOT_FOUND, ACCESS_VIOLATION, DISK_FULL, ILLEGAL_OPERATION, UNKNOWN_TID = range(1, 6)
BLOCK = 512
TIMEOUT_MS = 1500
DALLY_MS = 3000
RETRIES = 2


def error(code: int) -> bytes:
    return struct.pack("!HH", ERROR, code) + b"sorry\0"


class Server:
    """`emit` takes the source port, the destination port and the datagram."""

    def __init__(self, opener: Callable[[str, str], BinaryIO], emit: Callable[[int, int, bytes], None], numbers: int) -> None:
        self.opener, self.emit, self.numbers = opener, emit, numbers
        self.now, self.tid, self.peer = 0, 50000, 0
        self.state = "closed"
        self.deadline: int | None = None

    def is_open(self) -> bool:
        return self.state in ("reading", "writing")

    def close(self) -> None:
        self.state, self.deadline = "closed", None

    def abort(self, code: int) -> None:
        self.emit(self.tid, self.peer, error(code))
        self.close()

    def transmit(self, packet: bytes) -> None:
        self.last = packet
        self.retries = 0
        self.deadline = self.now + TIMEOUT_MS
        self.repeat()

    def repeat(self) -> None:
        self.emit(self.tid, self.peer, self.last)

    def send_block(self) -> None:
        self.count += 1
        data = self.file.read(BLOCK)
        self.final = len(data) < BLOCK
        self.transmit(struct.pack("!HH", DATA, self.count % self.numbers) + data)

    def on_request(self, source: int, packet: bytes) -> None:
        if self.is_open():
            return
        self.close()
        self.tid, self.peer, self.count = self.tid + 1, source, 0
        reads = packet[1] == READ
        try:
            self.file = self.opener(packet[2:].split(b"\0")[0].decode("latin-1"), "rb" if reads else "wb")
        except FileNotFoundError:
            return self.abort(NOT_FOUND)
        except PermissionError:
            return self.abort(ACCESS_VIOLATION)
        if reads:
            self.state = "reading"
            self.send_block()
        else:
            self.state = "writing"
            self.transmit(struct.pack("!HH", ACK, 0))

    def on_packet(self, source: int, packet: bytes) -> None:
        opcode, number = struct.unpack_from("!HH", packet) if len(packet) >= 4 else (0, 0)
        if source != self.peer:
            if self.is_open() and opcode != ERROR:
                self.emit(self.tid, source, error(UNKNOWN_TID))
            return
        # How many blocks ago the packet's was the current one.
        age = (self.count - number) % self.numbers
        if opcode == ERROR:
            self.close()
        elif opcode == ACK and self.state == "reading":
            self.on_ack(age)
        elif opcode == DATA and self.state == "writing" and len(packet) <= 4 + BLOCK:
            self.on_data(age, number, packet[4:])
        elif opcode == DATA and self.state == "dallying" and age == 0:
            self.repeat()  # the last ACK was lost
        elif self.is_open():
            self.abort(ILLEGAL_OPERATION)

    def on_ack(self, age: int) -> None:
        if age == 0 and self.final:
            self.close()  # the read is complete
        elif age == 0:
            self.send_block()  # the client has the block
        elif age < self.count or self.count >= self.numbers:
            pass  # a duplicate ACK
        else:
            self.abort(ILLEGAL_OPERATION)  # no such block was sent

    def on_data(self, age: int, number: int, data: bytes) -> None:
        if age == self.numbers - 1:
            self.count += 1
            self.file.write(data)
            self.transmit(struct.pack("!HH", ACK, number))
            if len(data) < BLOCK:
                self.state, self.deadline = "dallying", self.now + DALLY_MS
        elif age >= self.count:
            self.abort(ILLEGAL_OPERATION)  # a gap
        elif age == 0:
            self.repeat()  # a duplicate block

    def on_outage(self) -> None:
        if self.is_open():
            self.abort(DISK_FULL)

    def on_time(self, now: int) -> None:
        self.now = now
        if self.deadline is None or now < self.deadline:
            return
        if self.state == "dallying" or self.retries == RETRIES:
            return self.close()
        self.retries += 1
        self.deadline = now + TIMEOUT_MS
        self.repeat()  # no answer came
