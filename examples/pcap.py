"""Reads and writes classic pcap files, and has `refine` judge altered copies of them."""

import json
import struct
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

HEADER = 24
RECORD = struct.Struct("<IIII")
MICROSECONDS = b"\xd4\xc3\xb2\xa1"


@dataclass(frozen=True)
class Packet:
    microseconds: int
    data: bytes


@dataclass(frozen=True)
class Capture:
    """Frames count from 1, as in reports. Each change gives a copy."""

    header: bytes
    packets: tuple[Packet, ...]

    @staticmethod
    def read(path: Path) -> "Capture":
        raw, packets, at = path.read_bytes(), [], HEADER
        if not raw.startswith(MICROSECONDS):
            raise ValueError(f"{path} is not as `editcap -F pcap` writes it")
        while at < len(raw):
            seconds, fraction, size, _ = RECORD.unpack_from(raw, at)
            at += RECORD.size + size
            packets.append(Packet(seconds * 10**6 + fraction, raw[at - size : at]))
        return Capture(raw[:HEADER], tuple(packets))

    def write(self, path: Path) -> None:
        with path.open("wb") as out:
            out.write(self.header)
            for it in self.packets:
                out.write(RECORD.pack(*divmod(it.microseconds, 10**6), len(it.data), len(it.data)) + it.data)

    def replaced(self, frame: int, *packets: Packet) -> "Capture":
        all_packets = [*self.packets[: frame - 1], *packets, *self.packets[frame:]]
        return Capture(self.header, tuple(sorted(all_packets, key=lambda it: it.microseconds)))

    def dropped(self, frame: int) -> "Capture":
        return self.replaced(frame)

    def altered(self, frame: int, offset: int, data: bytes) -> "Capture":
        old = self.packets[frame - 1]
        return self.replaced(frame, Packet(old.microseconds, old.data[:offset] + data + old.data[offset + len(data) :]))

    def moved(self, frame: int, seconds: float) -> "Capture":
        old = self.packets[frame - 1]
        return self.replaced(frame, Packet(old.microseconds + round(seconds * 10**6), old.data))

    def judged(self, refine: str, spec: str, options: Sequence[str]) -> str:
        """The id of the first deviation, or else the verdict. The options have `--map`."""
        with tempfile.TemporaryDirectory() as folder:
            copy = Path(folder) / "copy.pcap"
            self.write(copy)
            ran = subprocess.run([refine, "replay", "--json", spec, copy, *options], capture_output=True, check=False)
        report = json.loads(ran.stdout)
        return report["deviations"][0]["id"] if report.get("deviations") else report["verdict"]
