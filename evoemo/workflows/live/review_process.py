"""Reviews each study whose folder comes on its input, and answers with what went wrong. An empty line ends it.

It keeps its latest connections open. A process loses its locks on a file if it only copies it, and SQLite would then
take our closing for the last, and delete the log that the agent still writes to.
"""

import json
import os
import sys
from collections import deque
from pathlib import Path

from evoemo.errors import InputError
from evoemo.workflows.live.database import Database
from evoemo.workflows.live.review import review

KEPT_OPEN = 50

if __name__ == "__main__":
    if sys.platform != "win32":
        os.nice(10)  # on a busy machine, the turns go first
    latest = deque[Database](maxlen=KEPT_OPEN)
    while line := sys.stdin.readline().strip():
        try:
            latest.append(Database(Path(json.loads(line))))
            review(latest[-1])
            failure = ""
        except Exception as error:
            failure = str(error) if isinstance(error, InputError | OSError) else f"{error!r}."
        print(json.dumps(failure), flush=True)
