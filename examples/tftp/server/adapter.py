"""Puts tftp.py on a bench, with the protocol of `refine test` around it. Usage: adapter.py [FAULT]"""

import io
import json
import struct
import sys
from pathlib import Path
from typing import Any

sys.dont_write_bytecode = True
from faults import FAULTS

# As in Spec.rm.
NUMBERS = 4
CAUSES = "undefined notFound accessViolation diskFull illegalOperation unknownTid fileExists noSuchUser".split()
OUTPUTS = ("send", "rebuff", "fetch", "store")

CLIENT, STRANGER = 4000, 4001
FULL = [bytes([it]) * 512 for it in b"ab"]
SHORT = [b"c", b"d" * 511]
# An empty file, a whole number of blocks, a short last block, and more blocks than numbers.
FILES = [b"", FULL[1], FULL[0] + SHORT[1], b"".join(FULL) * 2 + FULL[1] + SHORT[0]]
BLOCKS: dict[bytes, Any] = {b"": "Empty"}
BLOCKS.update({data: {"Full": {"content": at}} for at, data in enumerate(FULL)})
BLOCKS.update({data: {"Short": {"content": at}} for at, data in enumerate(SHORT)})


def encode(packet: Any) -> bytes:
    if packet == "Malformed":
        return b"\0\x09\0\x01"
    [(kind, fields)] = packet.items()
    if kind == "Data":
        return struct.pack("!HH", 3, fields["block"]) + next(it for it in BLOCKS if BLOCKS[it] == fields["data"])
    if kind == "Ack":
        return struct.pack("!HH", 4, fields["block"])
    if kind == "Error":
        return struct.pack("!HH", 5, CAUSES.index(fields["code"])) + b"no\0"
    name = fields["file"] if isinstance(fields["file"], str) else fields["file"]["File"]["name"]
    return struct.pack("!H", 1 if kind == "Read" else 2) + f"{name}\0octet\0".encode()


def decode(packet: bytes) -> Any:
    """What Spec has no value for, such as octets that no file holds, is malformed."""
    (opcode, number), rest = struct.unpack_from("!HH", packet), packet[4:]
    if opcode == 3 and number < NUMBERS and rest in BLOCKS:
        return {"Data": {"block": number, "data": BLOCKS[rest], "tid": 0}}
    if opcode == 4 and number < NUMBERS and not rest:
        return {"Ack": {"block": number, "tid": 0}}
    if opcode == 5 and number < len(CAUSES) and rest.endswith(b"\0"):
        return {"Error": {"code": CAUSES[number]}}
    return "Malformed"


class File(io.BytesIO):
    """Shows the block at which each read starts, and each block that is written."""

    def __init__(self, bench: "Bench", data: bytes) -> None:
        super().__init__(data)
        self.bench = bench

    def read(self, size: int | None = -1) -> bytes:
        self.bench.show("fetch", BLOCKS[self.getvalue()[self.tell() :][:512]])
        return super().read(size)

    def write(self, data: Any) -> int:
        self.bench.show("store", BLOCKS[data])
        return super().write(data)


class Bench:
    def __init__(self, server: Any) -> None:
        self.server = server(self.open, self.emit, NUMBERS)
        self.tid = 0
        self.requested = False
        self.answer: list[dict[str, Any]] = []

    def open(self, name: str, mode: str) -> File:
        if not name.isdigit():
            raise FileNotFoundError if name == "Missing" else PermissionError
        return File(self, FILES[int(name)] if mode == "rb" else b"")

    def show(self, event: str, value: Any) -> None:
        if event in self.answer[-1]:
            self.answer.append({})
        self.answer[-1][event] = value

    def emit(self, source: int, destination: int, packet: bytes) -> None:
        if self.requested:
            self.tid = source
        # Spec has one TID here, so any other than that of the first answer is malformed.
        self.show("send" if destination == CLIENT else "rebuff", decode(packet) if source == self.tid else "Malformed")

    def play(self, line: dict[str, Any]) -> Any:
        self.answer, self.requested = [{}], False
        self.server.on_time(round(line["#time"] * 1000))
        if line.get("arrive"):
            packet = encode(line["arrive"])
            self.requested = packet[1] in (1, 2)
            (self.server.on_request if self.requested else self.server.on_packet)(CLIENT, packet)
        if line.get("stray"):
            self.server.on_packet(STRANGER, encode(line["stray"]))
        if line.get("outage"):
            self.server.on_outage()
        return self.answer if len(self.answer) > 1 else self.answer[0]


def load(fault: str | None) -> Any:
    path = Path(__file__).with_name("tftp.py")
    source = FAULTS[fault].seeded(path.read_text()) if fault else path.read_text()
    names: dict[str, Any] = {}
    exec(compile(source, path, "exec"), names)
    return names["Server"]


def main() -> None:
    server = load(sys.argv[1] if sys.argv[1:] else None)
    bench = Bench(server)
    for line in map(json.loads, sys.stdin):
        if line.get("#reset"):
            bench = Bench(server)
        print(json.dumps(dict.fromkeys(OUTPUTS) if line.get("#reset") else bench.play(line)), flush=True)


if __name__ == "__main__":
    main()
