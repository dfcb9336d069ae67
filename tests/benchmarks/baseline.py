"""What speed is measured against: `baseline.py FILE...` decodes each line and keeps nothing.

It is timed as a whole process, so it must import nothing else.
"""

import sys

from msgspec.json import Decoder

decode = Decoder().decode
for path in sys.argv[1:]:
    with open(path, "rb") as file:
        for line in file:
            try:  # noqa: SIM105 (`suppress` would add to each line's cost.)
                decode(line)
            except ValueError:
                pass
