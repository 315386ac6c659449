"""Our Jinja environment. As a program, it renders the templates of a user or a stored run within limits.

A template is a small program too, and the sandbox bounds neither its time nor its memory.
"""

import json
import pickle
import signal
import sys
from collections.abc import Mapping
from functools import cache
from typing import Any

from jinja2 import StrictUndefined, Template, TemplateSyntaxError, meta, pass_context
from jinja2.runtime import Context
from jinja2.sandbox import SandboxedEnvironment

MOST_SECONDS = 1  # of the processor's time, for one rendering
MOST_MEMORY = 500_000_000
MOST_CHARACTERS = 200_000


@pass_context
def _money(context: Context, amount: float) -> str:
    return str(context["domain"].write_for_model(amount))


_ENVIRONMENT = SandboxedEnvironment(undefined=StrictUndefined, keep_trailing_newline=True)
_ENVIRONMENT.filters["money"] = _money


@cache
def compile_template(source: str) -> Template:
    return _ENVIRONMENT.from_string(source)


def _answer(source: str, values: Mapping[str, Any] | None) -> dict[str, Any]:
    """Without `values`, it gives the variables that the template uses."""
    try:
        if values is None:
            return {"result": sorted(meta.find_undeclared_variables(_ENVIRONMENT.parse(source)))}
        if len(text := compile_template(source).render(values)) > MOST_CHARACTERS:
            return {"error": f"it writes more than the limit of {MOST_CHARACTERS:,} characters"}
        return {"result": text}
    except TemplateSyntaxError as error:
        return {"error": f"not a valid Jinja template ({error.message})", "line": error.lineno}
    except MemoryError:
        return {"error": f"it needs more than the limit of {MOST_MEMORY // 10**6} MB"}
    except Exception as error:
        return {"error": str(error)[:1000]}


def _limit_memory() -> None:
    if sys.platform == "linux":
        import resource

        with open("/proc/self/statm") as file:  # noqa: PTH123
            most = int(file.read().split()[0]) * resource.getpagesize() + MOST_MEMORY
        resource.setrlimit(resource.RLIMIT_AS, (most, resource.getrlimit(resource.RLIMIT_AS)[1]))


def main() -> None:
    """It reads pickles from the process that started it, and answers in JSON. The timer's signal ends it."""
    while True:  # until its input ends
        request = pickle.load(sys.stdin.buffer)
        _limit_memory()
        signal.setitimer(signal.ITIMER_PROF, MOST_SECONDS)
        answer = _answer(*request)
        signal.setitimer(signal.ITIMER_PROF, 0)
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main()
