"""The sender of docs/deviations/Sender.rm as a program under test. Its argument names a fault."""

import json
import sys

fault = sys.argv[1]
timeout = {"early": 0.999, "late": 3.001, "least": 1.0, "most": 3.0}.get(fault, 2.0)
for request in map(json.loads, sys.stdin):
    if "#reset" in request:
        number, due = 0, None
        print('{"send": null}', flush=True)
        continue
    now, again = request["#time"], None
    if request.get("put") and due is None:
        again, due = False, round(now + timeout, 3)
    elif "ack" in request and due is not None:
        if request["ack"] == number:
            number, due = (number + 1) % 4, None
        elif fault == "hears-stale":
            again = True
    elif not request.get("put") and due is not None and now >= due:
        again, due = True, round(now + timeout, 3)
    answer = {} if again is None else {"send": {"Data": {"number": number, "again": again}}}
    print(json.dumps([answer] if fault == "in-arrays" else answer), flush=True)
