"""Reviews each study whose folder comes on its input, and answers with what went wrong. An empty line ends it."""

import json
import sys
from pathlib import Path

from evoemo.errors import InputError
from evoemo.workflows.live.review import review

if __name__ == "__main__":
    while line := sys.stdin.readline().strip():
        try:
            review(Path(json.loads(line)))
            failure = ""
        except Exception as error:
            failure = str(error) if isinstance(error, InputError | OSError) else f"{error!r}."
        print(json.dumps(failure), flush=True)
