"""A DHCP server for one address that plays a script, and exits at the first DHCPRELEASE.

Each argument is its answer to the next message: `offer`, `ack` or `nak`, or `lose` for none.
With `away` it answers nothing until a DHCPDISCOVER comes, which the next argument is for.
"""

import socket
import struct
import sys

SERVER, LEASED = socket.inet_aton("192.0.2.1"), socket.inet_aton("192.0.2.100")
DISCOVER, RELEASE = 1, 7
ANSWERS = {"offer": 2, "ack": 5, "nak": 6}
OPTIONS = 240
# The options for T1, T2 and the lease's end, in seconds. Wire.rm has the same.
TIMES = {58: 4, 59: 6, 51: 30}


def kind(message: bytes) -> int:
    at = OPTIONS
    while message[at] != 53:
        at += 2 + message[at + 1]
    return message[at + 2]


def reply(request: bytes, answer: str) -> bytes:
    options = bytes([53, 1, ANSWERS[answer], 54, 4]) + SERVER
    if answer != "nak":
        options += bytes([1, 4, 255, 255, 255, 0])
        options += b"".join(struct.pack("!BBI", code, 4, seconds) for code, seconds in TIMES.items())
    addresses = bytes(4) + (bytes(4) if answer == "nak" else LEASED) + bytes(8)
    header = b"\2" + request[1:8] + bytes(2) + request[10:12] + addresses + request[28:OPTIONS]
    return (header + options + b"\xff").ljust(300, b"\0")


def serve(script: list[str]) -> None:
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as port:
        port.setsockopt(socket.SOL_SOCKET, socket.SO_BROADCAST, 1)
        port.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, b"wire")
        port.bind(("", 67))
        port.settimeout(60)
        while kind(request := port.recv(1500)) != RELEASE:
            if script[:1] == ["away"]:
                if kind(request) != DISCOVER:
                    continue
                script.pop(0)
            if script and (answer := script.pop(0)) != "lose":
                has_address = any(request[12:16]) and answer != "nak"
                port.sendto(reply(request, answer), ("192.0.2.100" if has_address else "255.255.255.255", 68))


serve(sys.argv[1:])
