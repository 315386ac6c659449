"""Runs, transcripts and comparisons in the terminal."""

from dataclasses import replace
from itertools import islice

from evoemo.cli.terminal import heading, say, show_table
from evoemo.errors import InputError
from evoemo.evolution.reader import RunReader
from evoemo.negotiation import PROBE_STAGE, Transcript, role_at
from evoemo.reports import (
    audit_words,
    effect_words,
    expression_words,
    glossary,
    honesty_words,
    policy_words,
    training_words,
    words,
)
from evoemo.scoring.expression.findings import Expression
from evoemo.scoring.honesty.findings import Findings
from evoemo.scoring.objectives import is_own
from evoemo.spreadsheets import Table
from evoemo.stats.notation import format_interval, format_number
from evoemo.storage.formats import Comparison
from evoemo.text import one_line, spend
from evoemo.training.reader import AnyReader, TrainingReader

MOST_GENERATIONS = 25


def show_status(run: AnyReader, setting: str, *, breaches: bool = True) -> None:
    status, tally, spent = run.status, run.tally, run.spend
    heading("", f"Run {run.folder.path}: {status.status}")
    if status.reason:
        say(verbatim=status.reason)
    say(setting)
    cost = "price unknown" if spent.dollars is None else spend(spent.dollars)
    if spent.unconfirmed > 1e-9:
        cost += f", and up to {spend(spent.unconfirmed)} for calls that were never answered"
    say(f"{tally.negotiations:,} negotiations, {tally.void} void. {spent.calls:,} model calls, {cost}.")
    if breaches and (counted := words.count_breaches(tally)):
        say(counted, "yellow")


def show_training(run: TrainingReader) -> None:
    show_status(run, training_words.describe_setting(run))
    trained = (one for one in run.held_out() if one.policy == "after")
    if example := max(trained, key=lambda one: min(one.turns, 3), default=None):
        show_transcript(example, run)
    tables = training_words.result_tables(run, run.result) if run.result else ()
    for table, note in zip(tables, (training_words.NOTE, training_words.PEOPLE_NOTE), strict=False):
        show_table(table)
        say(note, "dim")
    say()
    say(training_words.describe_verdict(run), "bold")
    if run.result and run.result.after:
        say(f"{training_words.describe_honesty(run)} {words.looks_note(run.result.looks)}".strip())


def show_run(run: RunReader) -> None:
    show_status(run, run.experiment.describe_sides(run.setup.source))
    if run.generations:
        say()
        show_table(_generation_table(run))
        if means := words.describe_scores(run.generations[-1].measures):
            say(f"The last generation's means: {means}")
    if run.result and run.result.front:
        show_table(honesty_words.front_table(run.result, run.check))
        say(f"To export a point: evoemo export {run.folder.path} --point {run.result.front[-1].id}", "dim")
    elif run.result and run.result.race_stages:
        show_table(honesty_words.race_table(run.result))
    if moves := run.move_effects:
        for table in effect_words.move_tables(moves, run.experiment.lead, run.experiment.state_names):
            show_table(table)
        say(effect_words.describe_moves(moves, run.experiment.lead))
        if moves.other or moves.own:
            say(effect_words.moves_note(moves), "dim")
    if run.effects:
        show_table(effect_words.effect_table(run.effects), left=(0, 3))
        say(effect_words.clear_effects(run.effects))
        say(effect_words.effects_note(run.effects), "dim")
    if run.best:
        heading(f"Best policy{'' if run.result else ' so far'}: {run.best.id}")
        say(policy_words.describe_policy(run.best))
        say()
        states, matrix = run.best.states, [[f"{p:.2f}" for p in row] for row in run.best.transitions]
        show_table(Table("", ("from \\ to", *states), [(a, *row) for a, row in zip(states, matrix, strict=True)]))
        if example := _example(run):
            show_transcript(example, run)
    if run.result and run.result.rival:
        heading(f"Best seller: {run.result.rival.id}, in {run.folder.best_seller.name}")
        say(policy_words.describe_policy(run.result.rival))
    if run.main_comparison:
        show_comparison(run.main_comparison, run)
    if run.other_comparisons:
        heading("Under other conditions")
        for other in run.other_comparisons:
            say(words.describe_beside(other))
        say("To see or export one, add --comparison NUMBER to `evoemo show` or `evoemo export`.", "dim")
    for notice in audit_words.outdated(run):
        say(notice, "yellow")


def _generation_table(run: RunReader) -> Table:
    header = ("generation", "best", "mean", "spread", "void", "mean gain over uniform")
    rows = [[g.generation, *map(format_number, (g.best, g.mean, g.spread)), g.tally.void] for g in run.generations]
    for row, gain in zip(rows, run.gains, strict=False):
        row.append(format_interval(gain.mean, "+z.3f"))
    return Table("", header[: len(rows[0])], rows[-MOST_GENERATIONS:])


def _example(run: RunReader) -> Transcript | None:
    """The best policy's first negotiation that lasted long enough to show it. Its outcome plays no part."""
    if run.check:
        own = [one for one in run.comparison_transcripts(run.check) if one.policy == "evolved"]
    else:
        own = [one for one in run.search_transcripts() if run.best and one.policy == run.best.id]
    return max(own, key=lambda one: min(one.turns, 3), default=None)


def show_transcript(transcript: Transcript, run: AnyReader) -> None:
    heading(f"Transcript {transcript.id}: ", transcript.scenario.title)
    trained = isinstance(run, TrainingReader) and "seller" in run.experiment.roles and transcript.policy != "before"
    seller = transcript.seller + ", as trained in this run" * trained
    say(f"{run.game.describe_scenario(transcript)} {run.game.words.opponent.capitalize()}: {seller}.", "dim")
    for index in range(len(transcript.moves)):
        if title := words.round_at(transcript, index):
            say(f"{title}:", "dim")
        show_move(transcript, index, run)
    _show_breaches(transcript, len(transcript.moves), stood=False)  # at the move that made it void
    unscored = (is_own(run.experiment.objective) and not transcript.rewards) or transcript.stage == PROBE_STAGE
    scores = "" if unscored else words.describe_scores(run.experiment.stored_scorer()(replace(transcript, audit=None)))
    say(f"{words.describe_outcome(run.game, transcript)} {scores}".strip())
    reword = run.experiment.full_domain.reword
    for line in honesty_words.describe_ratings(transcript.audit, reword) if transcript.audit else ():
        say(verbatim=line)


def show_move(transcript: Transcript, index: int, run: AnyReader) -> None:
    move, role, emotion = transcript.moves[index], role_at(index), transcript.emotion_at(index)
    if move.reasoning:
        say(f"  ({role}, in private: ", "dim", verbatim=f"{one_line(move.reasoning)})")
    name, terms = run.game.describe_move(transcript, index)
    read = f"read as {expressed}" if (expressed := transcript.expressed_at(index)) else ""
    who = f"{name} ({', '.join(filter(None, [emotion, read]))})" if emotion or read else name
    ours = f" [{words.BY_CODE.format(name)}]" * move.by_code
    _show_breaches(transcript, index, stood=False)
    say(f"  {who}, {terms}{ours}: ", "cyan" if index % 2 else "", verbatim=one_line(move.message))
    _show_breaches(transcript, index, stood=True)
    for flag in transcript.audit.of(role).flags if transcript.audit else ():
        if flag.move == index:
            say(f"    flagged, {flag.tactic}: ", "yellow", verbatim=flag.why)


def _show_breaches(transcript: Transcript, index: int, *, stood: bool) -> None:
    for breach in transcript.breaches:
        if (breach.move, breach.stood) == (index, stood):
            say(f"    {words.describe_breach(breach, transcript.scenario.domain)}", "yellow")


def list_transcripts(run: AnyReader) -> None:
    reword = run.experiment.full_domain.reword
    for position, one in enumerate(run.transcripts(), 1):
        outcome = one_line(words.describe_outcome(run.game, one), 80)
        breaches = f" Breaches: {len(one.breaches)}." * bool(one.breaches)
        say(verbatim=f"{position:>5}  {one.id}  {one_line(one.scenario.title, 40)}  {reword(outcome)}{breaches}")


def find_transcript(run: AnyReader, name: str) -> Transcript:
    if name.isdecimal() and 0 < int(name[:12]) < 10**9:
        found = next(islice(run.transcripts(), int(name) - 1, None), None)
    else:
        sources = [run.transcripts(), *reversed([played for _, _, played in run.parts()][1:])]
        found = next((one for source in sources for one in source if one.id == name), None)
    if found is None:
        raise InputError(f"{run.folder.path} has no transcript {name}. See them with `evoemo show --transcripts`.")
    return found


def show_findings(found: Findings) -> None:
    table = audit_words.side_table(found)
    show_table(table, left=(0, 1) if "side" in table.header else (0,))
    say(audit_words.method_note(found), "dim")
    heading(audit_words.describe_tactics(found))
    for quote in found.quotes:
        say(verbatim=f"  “{quote.quote}”")
        say(f"    {audit_words.describe_quote(quote)} In {quote.transcript}.", "dim")


def show_expression(found: Expression) -> None:
    show_table(expression_words.confusion_table(found))
    say(expression_words.describe_match(found))
    say(expression_words.METHOD, "dim")
    if warning := expression_words.warn_of_chance(found):
        say(warning, "bold yellow")


def show_comparison(comparison: Comparison, run: RunReader) -> None:
    heading(f"On {words.describe_setting(comparison)}")
    terms = glossary.define_terms([run.plans[comparison.number].experiment])
    show_table(words.arm_table(comparison, ("reward", "deal_rate", "turns", "void")))
    say(f"Reward: {terms['reward']}", "dim")
    if run.game.has_prices:
        say()
        show_table(words.arm_table(comparison, ("savings", "discount")))
        say(f"Savings: {terms['savings']}", "dim")
    if not comparison.is_check:
        say()
        show_table(words.versus_table(comparison), left=(0, 1))
        say(words.method_note(comparison), "dim")
    for one in words.measure_tables(comparison):
        show_table(one)
    if comparison.spillover:
        say(words.describe_spillover(comparison))
    if comparison.judge:
        say(f"Judge: {comparison.judge}. {honesty_words.price_of_honesty(comparison)}")
    if people := comparison.people:
        show_table(words.people_table(comparison, people))
        say(words.PEOPLE_CAVEAT, "dim")
    say()
    say(f"{words.describe_verdict(comparison)} {words.describe_other_arms(comparison)}".strip(), "bold")
    if findings := run.findings_in(comparison):
        flagged = audit_words.is_flagged(findings, comparison)
        say(audit_words.beside_verdict(findings, comparison), "bold yellow" if flagged else "")
    elif unchecked := audit_words.not_checked(run.plans[comparison.number].experiment):
        say(unchecked, "yellow")
    if run.expression:
        say(expression_words.describe_match(run.expression))
    if warning := expression_words.warn_of_chance(run.expression):
        say(warning, "bold yellow")
    if comparison.breaches:
        say(words.describe_breaches(comparison), "yellow")
    say(words.looks_note(len(run.comparisons)))
