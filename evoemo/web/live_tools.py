"""A live study's calls as the tools of an MCP server."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from typing import Any

from evoemo.errors import InputError
from evoemo.web import calls
from evoemo.workflows.live.moods import LiveTurn

try:
    from mcp.server import MCPServer
    from mcp.server.mcpserver.exceptions import ToolError
except ModuleNotFoundError:
    raise InputError('--mcp needs the MCP SDK. In a clone of EvoEmo, run: pip install ".[mcp]"') from None

_INSTRUCTIONS = (
    "These tools choose the tone of a negotiation. Call start before your first message, and advance before each later "
    "one. Write each message by the instruction that you get. Call finish once you know the outcome."
)


@contextmanager
def _explained() -> Iterator[None]:
    """The SDK hides the text of any other error."""
    try:
        yield
    except (InputError, OSError) as error:
        raise ToolError(str(error)) from None


def tools_for(served: calls.Served) -> MCPServer:
    server = MCPServer("evoemo", instructions=_INSTRUCTIONS, version=version("evoemo"), log_level="WARNING")

    @server.tool(description=calls.START)
    def start(id: calls.Id, listed_price: calls.ListedPrice = None, group: calls.Group = None) -> LiveTurn:
        with _explained():
            return served.first_turn(id, listed_price, group)

    @server.tool(description=calls.ADVANCE)
    def advance(
        id: calls.Id,
        turn: calls.Answered = None,
        seller_price: calls.Price = None,
        buyer_price: calls.Price = None,
        seller_message: calls.Said = None,
        seller_emotion: calls.Felt = None,
        buyer_message: calls.Said = None,
        buyer_emotion: calls.Felt = None,
    ) -> LiveTurn:
        seller = calls.given(seller_price=seller_price, seller_message=seller_message, seller_emotion=seller_emotion)
        buyer = calls.given(buyer_price=buyer_price, buyer_message=buyer_message, buyer_emotion=buyer_emotion)
        with _explained():
            return served.next_turn(id, turn, seller | buyer)

    @server.tool(description=calls.FINISH)
    def finish(id: calls.Id, reward: calls.Reward) -> calls.Receipt:
        with _explained():
            served.finish(id, reward)
        return calls.Receipt(stored=served.keeps_reports)

    @server.tool(description=calls.SUMMARY)
    def summary() -> dict[str, Any]:
        with _explained():
            return served.summary()

    return server
