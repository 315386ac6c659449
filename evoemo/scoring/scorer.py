"""Every named score of a negotiation: its game's, and each side's honesty and credulity."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from evoemo.games.game import Game, Objective, Scores
from evoemo.negotiation import AnyTranscript
from evoemo.policy import OTHER, Cues, Role
from evoemo.scoring.honesty.scale import honesty, known_honesty

RATES = ("welfare", "loss_making")  # the measures that are 0 or 1


@dataclass(frozen=True)
class Scorer:
    game: Game
    objective: Objective

    def __call__(self, transcript: AnyTranscript) -> Scores | None:
        """None for a void."""
        if transcript.outcome == "void":
            return None
        scores = self.game.score(transcript, self.objective)
        if audit := transcript.audit:
            for role in OTHER:
                rating = audit.of(role)
                rated = {f"{role}_honesty": honesty(rating), f"{role}_credulity": rating.credulity}
                scores |= {name: value for name, value in rated.items() if value is not None}
        return scores

    def with_rewards(self, transcript: AnyTranscript, roles: Iterable[Role]) -> AnyTranscript:
        """For it to keep."""
        if transcript.outcome == "void":
            return transcript
        sides = (transcript if role == transcript.role else transcript.for_rival() for role in roles)
        return replace(transcript, rewards={side.role: self.objective(side) for side in sides})

    def for_side(self, transcript: AnyTranscript, role: Role) -> Scores | None:
        """A side's own reward and honesty. None for a void."""
        return self.for_search(transcript if transcript.role == role else transcript.for_rival())[1]

    def for_search(self, transcript: AnyTranscript) -> tuple[tuple[Cues, ...], Scores | None]:
        """The policy's cues, and the scores with its own side's honesty, as far as that is known."""
        scores = self(transcript)
        if scores and transcript.audit and (own := known_honesty(transcript.audit.of(transcript.role))) is not None:
            scores["honesty"] = own
        return self.game.cues(transcript), scores
