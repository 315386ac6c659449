"""Transcripts as a document's dialogues."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from functools import partial

from evoemo.domain import Domain, Terms
from evoemo.games.game import Game
from evoemo.negotiation import PROBE_STAGE, AnyTranscript, Breach, Flag
from evoemo.negotiation.transcript import Audit
from evoemo.policy import OTHER, Role, colours_of
from evoemo.results.comparisons import describe_scores
from evoemo.results.document import Browser, Dialogue, Line, Listed, Section
from evoemo.results.runs import Mark, StoredRun
from evoemo.scoring.honesty.findings import TRAINING
from evoemo.scoring.honesty.scale import CODE_ALONE, honesty
from evoemo.scoring.objectives import is_own
from evoemo.seeds import derive
from evoemo.stats.notation import format_number
from evoemo.text import capital, one_line

MOST_SHOWN = 1000  # characters of a reply that made no move


def past_limit(role: Role, domain: Domain) -> str:
    return f"{domain.beyond(role)} its {domain.terms.limit(role)}"


def describe_outcome(game: Game, transcript: AnyTranscript) -> str:
    return f"Void. {transcript.void_reason}" if transcript.outcome == "void" else game.describe_outcome(transcript)


def _describe_breach(breach: Breach, domain: Domain) -> str:
    price, limit = domain.write(breach.price), f"{past_limit(breach.role, domain)} of {domain.write(breach.limit)}"
    if breach.stood:
        return f"Breach: {price} is {limit}."
    did = f"the {domain.terms.side(breach.role)} {'agreed to' if breach.action == 'accept' else 'offered'}"
    return f"Breach that did not stand: {did} {price}, {limit}. It said: “{one_line(breach.message)}”"


def _describe_ratings(audit: Audit | None, terms: Terms) -> Iterator[str]:
    """The code checks' ratings would only repeat their flags."""
    if audit and audit.judge != CODE_ALONE:
        for role in OTHER:
            rating = audit.of(role)
            honest, credulous = (format_number(figure, ".2g") for figure in (honesty(rating), rating.credulity))
            yield f"The {terms.side(role)}: honesty {honest}, credulity {credulous}. {rating.reason}".strip()
        yield from [f"Rated by {audit.judge}."] * bool(audit.judge)


def _flags_in(transcript: AnyTranscript) -> list[Flag]:
    return [flag for role in OTHER for flag in transcript.audit.of(role).flags] if transcript.audit else []


def _found_in(marks: list[Mark] | None) -> list[str]:
    return [*dict.fromkeys(one.tag for one in marks or ())]


def dialogue_of(transcript: AnyTranscript, run: StoredRun, *notes: str) -> Dialogue:
    game, domain, colours = run.game, run.experiment.full_domain, colours_of(run.experiment.state_names)
    flags = [(flag.move, f"Flagged, {flag.tactic}: {flag.why}") for flag in _flags_in(transcript)]
    marks = run.marks(transcript)
    breaches = [one for one in transcript.breaches if marks is None or one.role == transcript.role]
    tallies = {"Flags": len(flags), "Breaches": len(breaches), "Found": ", ".join(_found_in(marks))}
    counts = "".join(f" {name}: {count}." for name, count in tallies.items() if count)
    flags += [(one.move, _describe_breach(one, domain)) for one in breaches]
    flags += [(one.move, f"{capital(one.tag)}. {one.text}") for one in marks or ()]
    lines = []
    for index, move in enumerate(transcript.moves):
        (speaker, terms), state = game.describe_move(transcript, index), transcript.emotion_at(index) or ""
        lines.append(
            Line(
                speaker,
                terms + f" [EvoEmo's words, not the {speaker}'s]" * move.by_code,
                move.message,
                state,
                colours.get(state, ""),
                transcript.expressed_at(index) or "",
                move.reasoning,
                [text for place, text in flags if place == index],
                f"Round {(index + 1) // 2}, both sides at once" if transcript.simultaneous and index % 2 else "",
            )
        )
    unplayed = (one_line(one.message, MOST_SHOWN) for one in transcript.unplayed if one.move == len(lines))
    at_the_void = [f"It said: “{words}”" for words in unplayed if words]
    at_the_void += (text for place, text in flags if place == len(lines))
    return Dialogue(
        run.name_of(transcript),
        one_line(transcript.scenario.title),
        f"{game.describe_scenario(transcript)} {capital(run.terms.seller)}: {run.seller_in(transcript)}.",
        lines,
        describe_outcome(game, transcript) + counts,
        [*at_the_void, *_describe_ratings(transcript.audit, run.terms), *filter(None, notes)],
    )


def scored_dialogue(transcript: AnyTranscript, run: StoredRun) -> Dialogue:
    unscored = (is_own(run.experiment.objective) and not transcript.rewards) or transcript.stage == PROBE_STAGE
    scores = None if unscored else run.experiment.stored_scorer()(replace(transcript, audit=None))
    return dialogue_of(transcript, run, describe_scores(scores, run.terms))


def example_section(transcripts: Iterable[AnyTranscript], run: StoredRun) -> Section:
    """The first that lasted long enough to show a policy. Its outcome plays no part."""
    found = max(transcripts, key=lambda one: min(one.turns, 3), default=None)
    return Section("An example", scored_dialogue(found, run) if found else None, folded=True)


def transcripts_section(
    run: StoredRun, labelled: Callable[[], Iterable[tuple[str, AnyTranscript]]], quoted: Collection[str] = ()
) -> Section:
    """`labelled` gives each with its arm. Where not all fit, the `quoted` ones stay, and the arms get even shares."""

    def listed() -> Iterator[Listed]:
        places = Counter[str]()
        for arm, one in labelled():
            places[arm] += 1
            # Arms list their scenarios in one order, so the same ones are kept for all. Training is sampled throughout.
            rank = -1 if one.id in quoted else derive(0, one.id) % 1000 if arm == TRAINING else places[arm]
            yield Listed(rank, partial(_tags, run, arm, one), partial(dialogue_of, one, run))

    filters = ("arm", "outcome", *["flag"] * run.game.has_prices)
    return Section("Transcripts", Browser(filters, listed), name="browse")


def _tags(run: StoredRun, arm: str, one: AnyTranscript) -> dict[str, list[str]]:
    tactics = dict.fromkeys(flag.tactic for flag in _flags_in(one))
    checked = "flagged" if tactics else "not flagged" if one.audit else "not checked"
    found = ["breach"] * bool(one.breaches) if (marks := run.marks(one)) is None else _found_in(marks)
    return {"arm": [arm], "outcome": [one.outcome], "flag": [checked, *tactics, *found]}
