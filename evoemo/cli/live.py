"""The commands for real traffic: learning from old logs, and serving a live study or a policy."""

import os
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from evoemo.cli.arguments import Json, Out, SetOptions, overrides
from evoemo.cli.ending import conclude
from evoemo.cli.terminal import err, say, show_document, show_progress
from evoemo.errors import InputError
from evoemo.storage.formats import StatusFile
from evoemo.storage.policy_file import load_policy
from evoemo.workflows.learn.start import learn_from_logs
from evoemo.workflows.live.fixed import FixedPolicy
from evoemo.workflows.live.start import open_study
from evoemo.workflows.live.workflow import LiveWorkflow

if TYPE_CHECKING:
    from evoemo.web.calls import Served

TOKEN, LEAST_TOKEN = "EVOEMO_TOKEN", 16  # characters


def learn(
    logs: Annotated[Path, Argument(help="Chats in OpenAI's JSON Lines layout, a table of messages, or the corpus.")],
    out: Out = None,
    judge: Annotated[str | None, Option(metavar="MODEL", help="It labels the messages that have no state.")] = None,
    side: Annotated[str | None, Option(metavar="NAME", help="What the logs call your side, if not assistant.")] = None,
    changes: SetOptions = None,
    json: Json = False,
) -> None:
    changed = overrides([*([f"honesty.judge.model={judge}"] if judge else []), *(changes or ())])
    with show_progress() as progress:
        path = learn_from_logs(logs, out, side, changed, progress)
    conclude(path, StatusFile(status="finished"), json)


def live(
    folder: Annotated[
        Path, Argument(help="A live study's folder, which is made if it is new. Or a best.json, or a run.")
    ],
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free one.")] = 8766,
    host: Annotated[str, Option(help=f"Any other address needs a token, in {TOKEN}.")] = "127.0.0.1",
    mcp: Annotated[bool, Option("--mcp", help="Be an MCP server, on standard input and output.")] = False,
    changes: SetOptions = None,
) -> None:
    if mcp:
        from evoemo.web.live_tools import tools_for

        return tools_for(_open(folder, changes)).run()
    from evoemo.web import server

    token, host = os.environ.get(TOKEN, "").strip(), server.LOOPBACK if host == "localhost" else host
    if (token or host != server.LOOPBACK) and not (len(token) >= LEAST_TOKEN and token.isascii()):
        needs = "" if token else "Anyone who reaches another --host could steer the study. "
        raise InputError(f"{needs}Set {TOKEN} to a secret of at least {LEAST_TOKEN} ASCII characters.")
    with closing(server.listen(port, host)) as listener:
        from evoemo.web.live_api import api_for

        app, address = api_for(_open(folder, changes), token), server.address_of(listener)
        say(f"Serving on {address}", "bold")
        say(f"{address}openapi.json lists the calls.{f' Each needs the token in {TOKEN}.' * bool(token)}")
        return server.serve(app, listener)


def _open(path: Path, changes: list[str] | None) -> "Served":
    is_policy = path.is_file() or path.suffix.lower() == ".json" or (path / "best.json").exists()
    if LiveWorkflow.holds(path) or not is_policy:
        study = open_study(path, overrides(changes), paced=False)
        say(f"The study is kept in {path}. Stopping the server loses nothing.", console=err)
        return study
    if changes:
        raise InputError(f"--set is for a live study, and {path} is a fixed policy. Leave it out.")
    policy = load_policy(path)
    say(
        "The policy is fixed, and no reward is kept. To test it against a control, use `evoemo freeze --policy`.",
        console=err,
    )
    return FixedPolicy(policy)


def freeze(
    folder: Annotated[Path, Argument(help="A live study's folder.")],
    policy: Annotated[Path | None, Option(help="A best.json to test. Default: the study's best.")] = None,
) -> None:
    if not (policy or LiveWorkflow.holds(folder)):
        raise InputError(f"{folder} is no live study. Name one, or start one for a policy with --policy.")
    given = load_policy(policy) if policy and not LiveWorkflow.holds(folder) else None
    with closing(open_study(folder, {"role": given.role, "states": given.instructions} if given else {})) as study:
        study.freeze(policy)
    show_document(LiveWorkflow(folder).document())
