"""A link that can be closed, behind the adapter that `refine test` talks to."""

import json
import sys

MAX_TERMINATE = 2


class Link:
    def __init__(self) -> None:
        self.state = "opened"
        self.retries = 0

    def handle(self, event: str) -> list[str]:
        """Returns what the link does in answer."""
        if self.state == "opened" and event == "Close":
            self.state, self.retries = "closing", MAX_TERMINATE - 1
            return ["request"]
        if self.state == "closing" and event == "Timeout" and self.retries > 0:
            self.retries -= 1
            return ["request"]
        if self.state == "closing" and event in ("Timeout", "TerminateAck"):
            self.state = "closed"
            return ["finished"]
        return []


for line in sys.stdin:
    inputs = json.loads(line)
    if inputs.get("#reset"):
        link, actions = Link(), []
    else:
        actions = link.handle(inputs["input"])
    print(json.dumps({action: True for action in actions}), flush=True)
