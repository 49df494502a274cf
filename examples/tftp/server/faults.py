"""Faults for tftp.py: each replaces one piece of its text, and breaks one requirement of Spec.rm."""

from typing import NamedTuple


class Fault(NamedTuple):
    requirement: str
    old: str
    new: str

    def seeded(self, source: str) -> str:
        if source.count(self.old) != 1:
            raise ValueError(f"tftp.py must have `{self.old}` exactly once")
        return source.replace(self.old, self.new)


BLOCK_1 = "RFC 1350 4: answer a read request with block 1"
ACK_0 = "RFC 1350 4: answer a write request with ACK 0"
REQUEST_AGAIN = "RFC 1350 4: a repeated request leaves the transfer alone"
MISSING = "RFC 1350 7: refuse a request for a missing file"
FORBIDDEN = "RFC 1350 7: refuse a request for a forbidden file"
NEXT_BLOCK = "RFC 1350 2: answer an ACK with the next block"
READ_ENDS = "RFC 1350 6: the ACK of a short block ends a read"
DUPLICATE_ACK = "RFC 1350 5: do not answer a duplicate ACK"
STORE = "RFC 1350 2: store and acknowledge the next block"
STORE_LAST = "RFC 1350 6: store and acknowledge the last block"
DUPLICATE_BLOCK = "RFC 1350 5: acknowledge a duplicate block, and do not store it"
DALLY = "RFC 1350 6: dally, to repeat the last ACK"
CLOSED = "RFC 1350 6: without a transfer, send at most an error"
ILLEGAL = "RFC 1350 2: a packet that no delay explains is an error"
ERROR_ENDS = "RFC 1350 7: an error ends the transfer, unanswered"
UNDISTURBED = "RFC 1350 4: a wrong TID does not disturb the transfer"
REBUFF = "RFC 1350 4: answer a wrong TID with an error"
OUTAGE = "RFC 1350 7: report the loss of a resource"
TIMEOUT = "RFC 1350 2: time out while an answer is due, and only then"
REPEAT = "RFC 1350 2: repeat a block after a timeout"
REPEAT_LAST = "RFC 1350 6: repeat the last block after a timeout"
GIVE_UP = "RFC 1350 7: give up in the end"

START = "self.deadline = self.now + TIMEOUT_MS"
RESTART = "self.deadline = now + TIMEOUT_MS"
RESEND = "self.repeat()  # no answer came"
NEXT = "self.send_block()  # the client has the block"
COMPLETE = "self.close()  # the read is complete"
IGNORE = "pass  # a duplicate ACK"
ACK_AGAIN = "self.repeat()  # a duplicate block"
ACK_DATA = 'self.transmit(struct.pack("!HH", ACK, number))'
ON_ERROR = "if opcode == ERROR:\n            self.close()"
TELL_STRANGER = "self.emit(self.tid, source, error(UNKNOWN_TID))"

FAULTS = {
    # Requests
    "first-block-0": Fault(BLOCK_1, 'self.state = "reading"', 'self.state, self.count = "reading", -1'),
    "acks-read-request": Fault(BLOCK_1, "reads = packet[1] == READ", "reads = False"),
    "first-ack-1": Fault(ACK_0, "ACK, 0))", "ACK, 1))"),
    "request-restarts": Fault(REQUEST_AGAIN, "if self.is_open():\n            return\n", "if False:\n            return\n"),
    "missing-unanswered": Fault(MISSING, "self.abort(NOT_FOUND)", "None"),
    "error-unterminated": Fault(MISSING, "self.abort(NOT_FOUND)", "self.emit(self.tid, source, error(NOT_FOUND)[:-1])"),
    "forbidden-wrong-code": Fault(FORBIDDEN, "self.abort(ACCESS_VIOLATION)", "self.abort(DISK_FULL)"),
    # Reading
    "skips-a-number": Fault(NEXT_BLOCK, NEXT, "self.count += 1; self.send_block()"),
    "no-empty-last-block": Fault(NEXT_BLOCK, NEXT, "self.send_block() if self.file.getvalue()[self.file.tell():] else self.close()"),
    "wraps-to-1": Fault(NEXT_BLOCK, "DATA, self.count % self.numbers)", "DATA, self.count % self.numbers or 1)"),
    "changes-its-tid": Fault(NEXT_BLOCK, NEXT, "self.tid += 1; self.send_block()"),
    "511-is-full": Fault(READ_ENDS, "self.final = len(data) < BLOCK", "self.final = len(data) < BLOCK - 1"),
    "sorcerers-apprentice": Fault(DUPLICATE_ACK, IGNORE, "self.repeat()"),
    "duplicate-ack-aborts": Fault(DUPLICATE_ACK, IGNORE, "self.abort(ILLEGAL_OPERATION)"),
    "future-ack-ignored": Fault(ILLEGAL, "self.abort(ILLEGAL_OPERATION)  # no such block was sent", "pass"),
    # Writing
    "acks-the-next-block": Fault(STORE, ACK_DATA, ACK_DATA.replace("number", "(number + (len(data) == BLOCK)) % self.numbers")),
    "last-block-not-stored": Fault(STORE_LAST, "self.file.write(data)", "len(data) < BLOCK or self.file.write(data)"),
    "empty-block-not-acked": Fault(STORE_LAST, ACK_DATA, f"data and {ACK_DATA}"),
    "duplicate-stored": Fault(DUPLICATE_BLOCK, ACK_AGAIN, "self.file.write(data); self.repeat()"),
    "duplicate-not-acked": Fault(DUPLICATE_BLOCK, ACK_AGAIN, "pass"),
    "gap-accepted": Fault(ILLEGAL, "if age == self.numbers - 1:", "if age == self.numbers - 1 or age > self.count:"),
    "no-dallying": Fault(DALLY, "self.repeat()  # the last ACK was lost", "pass"),
    "dallying-acks-anything": Fault(CLOSED, '"dallying" and age == 0', '"dallying"'),
    # Errors and strangers
    "answers-an-error": Fault(ERROR_ENDS, ON_ERROR, "if opcode == ERROR:\n            self.abort(ILLEGAL_OPERATION)"),
    "outage-unreported": Fault(OUTAGE, "self.abort(DISK_FULL)", "self.close()"),
    "stranger-ignored": Fault(REBUFF, TELL_STRANGER, "pass"),
    "stranger-wrong-code": Fault(REBUFF, "error(UNKNOWN_TID)", "error(NOT_FOUND)"),
    "stranger-aborts": Fault(UNDISTURBED, TELL_STRANGER, f"{TELL_STRANGER}; self.abort(UNKNOWN_TID)"),
    # What a timeout does
    "repeats-only-the-header": Fault(REPEAT, RESEND, "self.emit(self.tid, self.peer, self.last[:4] if self.last[515:] else self.last)"),
    "last-block-not-repeated": Fault(REPEAT_LAST, RESEND, 'self.abort(0) if self.state == "reading" and self.final else self.repeat()'),
    "never-gives-up": Fault(GIVE_UP, "RETRIES = 2", "RETRIES = -1"),
    # When it comes
    "timeout-early": Fault(TIMEOUT, "TIMEOUT_MS = 1500", "TIMEOUT_MS = 999"),
    "timeout-late": Fault(TIMEOUT, "TIMEOUT_MS = 1500", "TIMEOUT_MS = 2001"),
    "timeout-never": Fault(TIMEOUT, START, "self.deadline = None"),
    "second-timeout-early": Fault(TIMEOUT, RESTART, f"{RESTART} // 2"),
    "timer-not-restarted": Fault(TIMEOUT, START, "self.deadline = self.deadline or self.now + TIMEOUT_MS"),
    "timer-not-stopped": Fault(TIMEOUT, COMPLETE, 'self.state = "closed"'),
    "timer-outlives-an-error": Fault(TIMEOUT, ON_ERROR, 'if opcode == ERROR:\n            self.state = "closed"'),
    "duplicate-ack-delays": Fault(TIMEOUT, IGNORE, START),
    "stranger-delays": Fault(TIMEOUT, TELL_STRANGER, f"{TELL_STRANGER}; {START}"),
    "dallies-too-briefly": Fault(DALLY, "DALLY_MS = 3000", "DALLY_MS = 500"),
}
