"""What a request may see in a study."""

from typing import Annotated
from urllib.parse import unquote

from fastapi import Depends, Request


async def participant_of(request: Request) -> str | None:
    """The code that limits what it may see, or None for no limit.

    Participants use a browser. A program on this machine can read the study's folder, so nothing is kept from it.
    """
    headers = request.headers
    from_browser = "sec-fetch-site" in headers or headers.get("user-agent", "").startswith("Mozilla")
    if request.app.state.study and (from_browser or "x-participant" in headers):
        return unquote(headers.get("x-participant", ""))
    return None


Participant = Annotated[str | None, Depends(participant_of)]
