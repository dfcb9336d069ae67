"""An agent that plays its side of a script, and fails if the client's side arrives changed."""

import json
import sys

with open(sys.argv[1], encoding="utf-8") as file:
    script = json.load(file)
for sender, line in script:
    data = line.encode() + b"\n"
    if sender == "client":
        assert sys.stdin.buffer.readline() == data
    else:
        stream = sys.stdout.buffer if sender == "agent" else sys.stderr.buffer
        stream.write(data)
        stream.flush()
assert sys.stdin.buffer.read() == b""
