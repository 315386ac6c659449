"""What a request may see in a study."""

from typing import Annotated
from urllib.parse import unquote

from fastapi import Depends, Request


async def participant_of(request: Request) -> str | None:
    """The code that limits what it may see, or None for no limit. In a study, every client has one."""
    return unquote(request.headers.get("x-participant", "")) if request.app.state.study else None


Participant = Annotated[str | None, Depends(participant_of)]
