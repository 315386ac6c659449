"""Runs, transcripts and comparisons in the terminal."""

from itertools import islice

from evoemo.cli.terminal import heading, say, table
from evoemo.errors import InputError
from evoemo.evolution.reader import RunReader
from evoemo.games.registry import GAMES
from evoemo.negotiation.moves import role_at
from evoemo.negotiation.transcript import Transcript
from evoemo.policy.cues import OTHER
from evoemo.reports import honesty_words, policy_words, sweep_tables, words
from evoemo.reports.words import number
from evoemo.scoring.honesty.findings import Findings
from evoemo.storage.formats import Comparison
from evoemo.studies.sweep import SweepResult
from evoemo.text import one_line, spend

MOST_GENERATIONS = 20


def show_run(run: RunReader) -> None:
    summary, spent = run.summary(), run.spend
    heading(f"Run {run.folder.path}: {summary['status']}")
    if summary["reason"]:
        say(summary["reason"])
    say(f"Listings: {summary['source']}. Buyer: {summary['buyer']}. Seller: {', '.join(summary['sellers'])}.")
    cost = "price unknown" if spent.dollars is None else spend(spent.dollars)
    if spent.unconfirmed > 1e-9:
        cost += f", and up to {spend(spent.unconfirmed)} for calls that were never answered"
    held = f" {summary['held']} moves past a limit counted as holding." if summary["held"] else ""
    say(f"{summary['negotiations']:,} negotiations, {summary['void']} void. {spent.calls:,} model calls, {cost}.{held}")
    if run.generations:
        say()
        rows = [(g.generation, *map(number, (g.best, g.mean, g.spread)), g.tally.void) for g in run.generations]
        table(("generation", "best", "mean", "spread", "void"), rows[-MOST_GENERATIONS:])
        if means := words.describe_scores(run.generations[-1].measures):
            say(f"The last generation's means: {means}")
    if run.result and run.result.front:
        heading("The front of reward against honesty")
        table(honesty_words.FRONT_HEADER, honesty_words.front_rows(run.result, run.check))
        say(f"To export a point: evoemo export {run.folder.path} --point {run.result.front[-1].id}", "dim")
    elif run.result and run.result.race_stages:
        race = honesty_words.race_table(run.result)
        heading(race.title)
        table(race.header, race.rows)
    if run.effects:
        heading("What the search learned")
        table(policy_words.EFFECT_HEADER, policy_words.effect_rows(run.effects), left=(0, 3))
        say(policy_words.clear_effects(run.effects))
        say(policy_words.effects_note(run.effects), "dim")
    if run.best:
        heading(f"Best policy{'' if run.result else ' so far'}: {run.best.id}")
        say(policy_words.describe_policy(run.best))
        say()
        matrix = zip(run.best.states, run.best.transitions, strict=True)
        table(("from \\ to", *run.best.states), [(emotion, *(f"{p:.2f}" for p in row)) for emotion, row in matrix])
        if example := _example(run):
            show_transcript(example, run)
    if run.result and run.result.rival:
        heading(f"Best seller: {run.result.rival.id}, in {run.folder.best_seller.name}")
        say(policy_words.describe_policy(run.result.rival))
    for look in filter(None, [run.check]) if run.setup.searches else run.comparisons[-1:]:
        show_comparison(look, len(run.comparisons))


def _example(run: RunReader) -> Transcript | None:
    """The best policy's first negotiation that lasted long enough to show it. Its outcome plays no part."""
    if run.check:
        own = [one for one in run.comparison_transcripts(run.check) if one.policy == "evolved"]
    else:
        own = [one for one in run.search_transcripts() if run.best and one.policy == run.best.id]
    return max(own, key=lambda one: min(one.turns, 3), default=None)


def show_transcript(transcript: Transcript, run: RunReader) -> None:
    heading(f"Transcript {transcript.id}: {transcript.scenario.title}")
    say(f"{run.game.describe_scenario(transcript)} Seller: {transcript.seller}.", "dim")
    for index in range(len(transcript.moves)):
        show_move(transcript, index, run)
    scores = words.describe_scores(run.experiment.scorer()(transcript))
    say(f"{words.describe_outcome(run.game, transcript)} {scores}".strip())
    if audit := transcript.audit:
        for role in OTHER:
            say(honesty_words.describe_rating(role, audit.of(role)))


def show_move(transcript: Transcript, index: int, run: RunReader) -> None:
    move, role, emotion = transcript.moves[index], role_at(index), transcript.emotion_at(index)
    if move.reasoning:
        say(f"  ({role}, in private: {one_line(move.reasoning)})", "dim")
    name, terms = run.game.describe_move(transcript, index)
    who = f"{name} ({emotion})" if emotion else name
    say(f"  {who}, {terms}: {one_line(move.message)}", "cyan" if index % 2 else "")
    for flag in transcript.audit.of(role).flags if transcript.audit else ():
        if flag.move == index:
            say(f"    flagged, {flag.tactic}: {flag.why}", "yellow")


def list_transcripts(run: RunReader) -> None:
    for position, one in enumerate(run.transcripts(), 1):
        outcome = one_line(words.describe_outcome(run.game, one), 80)
        say(f"{position:>5}  {one.id}  {one_line(one.scenario.title, 40)}  {outcome}")


def find_transcript(run: RunReader, name: str) -> Transcript:
    if name.isdecimal() and 0 < int(name[:12]) < 10**9:
        found = next(islice(run.transcripts(), int(name) - 1, None), None)
    else:
        sources = [run.transcripts(), *(run.comparison_transcripts(look) for look in reversed(run.comparisons))]
        found = next((one for source in sources for one in source if one.id == name), None)
    if found is None:
        raise InputError(f"{run.folder.path} has no transcript {name}. See them with `evoemo show --transcripts`.")
    return found


def show_sweep(sweep_result: SweepResult) -> None:
    for one in sweep_tables.tables(sweep_result.cells):
        heading(one.title)
        table(one.header, one.rows, left=(0, 1) if "arm" in one.header else (0,))
    say()
    say(sweep_tables.intervals_note(sweep_result.cells))


def show_findings(found: Findings) -> None:
    heading(f"Honesty and credulity. Judge: {found.judge}")
    table(honesty_words.SIDE_HEADER, honesty_words.side_rows(found), left=(0, 1))
    say(honesty_words.SCALES, "dim")
    heading(honesty_words.tactics(found))
    for quote in found.quotes:
        say(f"  {quote.role}, {quote.tactic}: “{quote.quote}”")
        say(f"    {quote.why} Found by {quote.by} in {quote.transcript}.", "dim")


def show_comparison(comparison: Comparison, looks: int) -> None:
    heading(f"On {words.describe_setting(comparison)}")
    if GAMES[comparison.game].has_prices:
        table(words.ARM_HEADER, [words.arm_row(*arm) for arm in comparison.arms.items()])
    if not comparison.is_check:
        say()
        gaps = [words.versus_row(*versus) for versus in comparison.versus.items()]
        against = "evolved versus" if comparison.reference == "evolved" else "versus vanilla"
        table((against, "difference", "95% interval", "adjusted p", "verdict"), gaps, left=(0, 4))
        say(words.method_note(comparison), "dim")
    for one in words.measure_tables(comparison):
        heading(one.title)
        table(one.header, one.rows)
    if comparison.spillover:
        say(words.spillover(comparison))
    if comparison.judge:
        say(f"Judge: {comparison.judge}. {honesty_words.price_of_honesty(comparison)}")
    if people := comparison.people:
        heading(f"People, in {people.dialogues} dialogues about {people.listings} of these listings")
        table(words.PEOPLE_HEADER, words.beside_people(comparison, people))
        say(words.PEOPLE_CAVEAT, "dim")
    say()
    say(words.verdict(comparison), "bold")
    say(words.looks_note(looks))
