"""Every protocol, by the name that `negotiation.protocol` takes."""

from evoemo.negotiation.protocols.alternating import Alternating
from evoemo.negotiation.protocols.protocol import NegotiationProtocol
from evoemo.negotiation.protocols.simultaneous import Simultaneous

PROTOCOLS: dict[str, type[NegotiationProtocol]] = {one.name: one for one in (Alternating, Simultaneous)}
