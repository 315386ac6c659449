"""Runs, transcripts and comparisons in the terminal."""

from collections.abc import Iterable, Sequence
from dataclasses import astuple
from itertools import islice

from rich import box
from rich.table import Table
from rich.text import Text

from evoemo.cli.terminal import out, say
from evoemo.errors import InputError
from evoemo.negotiation.transcript import Transcript
from evoemo.policy.emotions import EMOTIONS
from evoemo.reports import policy_words, words
from evoemo.reports.words import METRICS, number, with_span
from evoemo.runs.formats import Comparison
from evoemo.runs.run import Records
from evoemo.runs.sweep import Swept
from evoemo.text import money, one_line, spend

MOST_GENERATIONS = 20


def table(header: Sequence[str], rows: Iterable[Sequence[object]], left: Sequence[int] = (0,)) -> None:
    grid = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    for index, name in enumerate(header):
        grid.add_column(Text(one_line(name)), justify="left" if index in left else "right", overflow="fold")
    for row in rows:
        grid.add_row(*(Text(one_line(str(cell))) for cell in row))
    out.print(grid)


def heading(text: str) -> None:
    say()
    say(text, "bold")


def show_run(run: Records) -> None:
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
        rows = [
            (g.summary.generation, *map(number, (g.summary.best, g.summary.mean, g.summary.spread)), g.tally.void)
            for g in run.generations
        ]
        table(("generation", "best", "mean", "spread", "void"), rows[-MOST_GENERATIONS:])
    if run.result and run.result.race_stages:
        heading("Final race, on fresh training negotiations")
        rows_ = [(one.id, number(one.reward), one.negotiations, one.rounds) for one in run.result.finalists]
        table(("policy", "reward", "negotiations", "rounds"), rows_)
    if run.effects:
        heading("What the search learned")
        table(policy_words.EFFECT_HEADER, policy_words.effect_rows(run.effects), left=(0, 3))
        say(policy_words.clear_effects(run.effects))
        say(policy_words.effects_note(run.effects), "dim")
    if run.best:
        heading(f"Best policy{'' if run.result else ' so far'}: {run.best.id}")
        say(policy_words.describe_policy(run.best))
        say()
        matrix = zip(EMOTIONS, run.best.transitions, strict=True)
        table(("from \\ to", *EMOTIONS), [(emotion, *(f"{p:.2f}" for p in row)) for emotion, row in matrix])
        if example := _example(run):
            show_transcript(example)
    for look in filter(None, [run.check]) if run.setup.searches else run.looks[-1:]:
        show_comparison(look, len(run.looks))


def _example(run: Records) -> Transcript | None:
    """The best policy's first negotiation that lasted long enough to show it. Its outcome plays no part."""
    if run.check:
        own = [one for one in run.compared(run.check) if one.policy == "evolved"]
    else:
        own = [one for one in run.searched() if run.best and one.policy == run.best.id]
    return max(own, key=lambda one: min(one.turns, 3), default=None)


def show_transcript(transcript: Transcript) -> None:
    scenario = transcript.scenario
    heading(f"Transcript {transcript.id}: {scenario.title}")
    say(
        f"Listed at {money(scenario.price)}. Seller's cost {money(scenario.cost)}, buyer's target "
        f"{money(scenario.target)}. Seller: {transcript.seller}.",
        "dim",
    )
    for index, move in enumerate(transcript.moves):
        emotion = transcript.emotions[index // 2] if index % 2 else None
        who = "seller" if not index % 2 else f"buyer ({emotion})" if emotion else "buyer"
        action = move.action if move.price is None else f"{move.action} {money(move.price)}"
        say(f"  {who}, {action}: {one_line(move.message)}", "cyan" if index % 2 else "")
    say(words.describe_outcome(transcript))


def list_transcripts(run: Records) -> None:
    for position, one in enumerate(run.transcripts(), 1):
        say(f"{position:>5}  {one.id}  {one_line(one.scenario.title, 40)}  {one_line(words.describe_outcome(one), 80)}")


def find_transcript(run: Records, name: str) -> Transcript:
    if name.isdecimal() and 0 < int(name[:12]) < 10**9:
        found = next(islice(run.transcripts(), int(name) - 1, None), None)
    else:
        sources = [run.transcripts(), *(run.compared(look) for look in reversed(run.looks))]
        found = next((one for source in sources for one in source if one.id == name), None)
    if found is None:
        raise InputError(f"{run.folder.path} has no transcript {name}. See them with `evoemo show --transcripts`.")
    return found


def show_sweep(swept: Swept) -> None:
    sellers = ", ".join(dict.fromkeys(seller for cell in swept.cells for seller in cell.sellers))
    heading(f"Evolved policies on held-out scenarios, with 95% intervals across seeds. Seller: {sellers}.")
    columns = {**METRICS, "gain": "reward minus vanilla's"}
    rows = [
        (
            cell.label,
            *(with_span(name, *astuple(cell.figures[name])) for name in columns),
            f"{cell.better} of {len(cell.runs)}",
        )
        for cell in swept.cells
    ]
    table(("cell", *columns.values(), "seeds clearly better"), rows)


def show_comparison(comparison: Comparison, looks: int) -> None:
    heading(f"On {words.setting(comparison)}")
    table(words.ARM_HEADER, [words.arm_row(*arm) for arm in comparison.arms.items()])
    if comparison.kind == "comparison":
        say()
        gaps = [words.versus_row(*versus) for versus in comparison.versus.items()]
        against = "evolved versus" if comparison.reference == "evolved" else "versus vanilla"
        table((against, "difference", "95% interval", "adjusted p", "verdict"), gaps, left=(0, 4))
        say(words.method_note(comparison), "dim")
    if people := comparison.people:
        heading(f"People, in {people.dialogues} dialogues about {people.listings} of these listings")
        table(words.PEOPLE_HEADER, words.beside_people(comparison, people))
        say(words.PEOPLE_CAVEAT, "dim")
    say()
    say(words.verdict(comparison), "bold")
    say(words.looks_note(looks))
