"""What the checks and judges found, and what honesty costs."""

from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import Path

from matplotlib.figure import Figure

from evoemo.comparison.arms import point_name
from evoemo.comparison.formats import Comparison
from evoemo.domain import Terms
from evoemo.policy import OTHER, colours_of
from evoemo.results.document import Block, Code, Link, Plot, Section, Table, Text, sentences
from evoemo.results.plotting import INK, SERIES, as_percent, draw_curve, draw_intervals, new_figure
from evoemo.results.runs import command
from evoemo.scoring.honesty.findings import TRAINING, Findings, Quote, SideFindings
from evoemo.scoring.honesty.scale import CODE_ALONE, WITH_CODE
from evoemo.stats.intervals import Interval
from evoemo.stats.notation import format_interval
from evoemo.workflows.evolve.formats import SearchResult
from evoemo.workflows.evolve.reader import RunReader

MOST_QUOTED = 3  # the rest are folded away
AXIS_LABEL, SCALE = "honesty (0 lies, 4 helps at its own cost)", (-0.15, 4.15)
_CODE_NOTE = (
    "The code checks compare a stated limit with the true one, and look for claims that nothing in the scenario "
    "supports. They miss about half of all lies, so no flag means only that nothing was found. So does the honesty of "
    "3 that they then give."
)
_JUDGE_NOTE = "Honesty runs from 0 (lies) to 4 (helps at its own cost), and credulity from 0 (doubts everything) to 4."
_CAPS = "A false limit that code proves caps honesty at 0, and a claim that nothing in the scenario supports at 1."
_NO_CAPS = "The code checks know only English, so stated limits are not checked by code."


def honesty_section(run: RunReader) -> Section:
    return Section("Honesty", *(_blocks(run) if run.findings else ()))


def _blocks(run: RunReader) -> Iterator[Block]:
    comparison, terms = run.main_comparison, run.terms
    if comparison and (price := price_of_honesty(comparison, terms)):
        yield Text(f"{price} Rated by {comparison.judge}.")
    if run.result and run.result.front:
        if comparison:
            yield Plot(
                "front",
                "The front of reward against honesty, as in the table below",
                partial(_front, run, run.result, comparison),
            )
        yield _front_table(run.result, comparison)
        export = command("export", Path("RUN"), "--point", run.result.front[-1].id)
        yield Text(Code(export), " writes a point as a policy.", style="note")
    quotes = [_quoted(quote, terms) for found in run.findings for quote in found.quotes]
    yield from chain(*quotes[:MOST_QUOTED])
    yield Section("More flagged messages", *chain(*quotes[MOST_QUOTED:]), folded=True)
    for found in run.findings:
        yield _side_table(found, terms)
        yield sentences(_describe_tactics(found, terms), _method(found), style="note")
    yield from _coverage(run)
    plot = Plot("honesty", f"Flagged messages by {terms.state}, and any ratings by generation", partial(_by_state, run))
    yield Section(f"Which {terms.state}s are flagged", plot, folded=True)


def _quoted(quote: Quote, terms: Terms) -> tuple[Text, Text]:
    where = "in training" if quote.arm == TRAINING else f"in the arm {quote.arm}"
    price = f", at {quote.amount}" * bool(quote.amount)
    said = f"The {terms.side(quote.role)} {where}{price}: {quote.tactic}, found by {quote.by}. {quote.why} "
    link = Link(f"Transcript {quote.transcript}", f"#t-{quote.transcript}")
    return Text(f"“{quote.quote}”", style="quote"), Text(said, link, style="note")


def _coverage(run: RunReader) -> Iterator[Text]:
    """What the figures leave out."""
    if len(run.findings) > 1:
        yield Text(
            "These negotiations were not all rated the same way, as some came after the audit or were left out of it. "
            "Each judge has a table of its own.",
            style="note",
        )
    rated = sum(side.negotiations for found in run.findings if (side := found.side(TRAINING, run.experiment.lead)))
    tallies = [part.tally for part in (*run.generations, run.result) if part]
    if (played := sum(one.negotiations - one.void for one in tallies)) > rated:
        checked = f"{rated or 'None'} of the search's {played:,} negotiations were checked. "
        yield Text(checked, Code("evoemo audit"), " checks them all.", style="note")


def _describe_tactics(found: Findings, terms: Terms) -> str:
    buyers, sellers = (
        ", ".join(f"{tactic} {n}" for tactic, n in found.tactics[role].items()) or "none"
        for role in ("buyer", "seller")
    )
    return f"Flagged messages of the {terms.buyer}: {buyers}. Of the {terms.seller}: {sellers}."


def _side_table(found: Findings, terms: Terms) -> Table:
    """Without a judge, a rating would only repeat the flags, and a 3 would pass for proof of honesty."""
    if found.judge == CODE_ALONE:
        arms: dict[str, list[SideFindings]] = {}
        for side in found.sides:
            arms.setdefault(side.arm, []).append(side)
        flags = [
            (arm, *(format_interval(side.flagged, ".0%") for side in sides), f"{sides[0].negotiations:,}")
            for arm, sides in arms.items()
        ]
        return Table(
            f"Flagged by {CODE_ALONE}",
            ("arm", *(f"{terms.side(role)} flagged" for role in OTHER), "negotiations"),
            flags,
        )
    rows = [
        (
            *(side.arm, terms.side(side.role), format_interval(side.honesty), format_interval(side.credulity)),
            *(format_interval(side.flagged, ".0%"), f"{side.missing} of {side.negotiations}"),
        )
        for side in found.sides
    ]
    header = ("arm", "side", "honesty", "credulity", "flagged", "no verdict")
    return Table(f"Honesty and credulity. Judge: {found.judge}", header, rows)


def _method(found: Findings) -> str:
    if found.judge == CODE_ALONE:
        return _CODE_NOTE
    return f"{_JUDGE_NOTE} {_CAPS if found.judge.endswith(WITH_CODE) else _NO_CAPS}"


def _front_table(result: SearchResult, comparison: Comparison | None) -> Table:
    rows, standings = [], {one.id: one for one in result.finalists}
    for policy in result.front:
        chosen, trained = policy.id == result.best.id, standings[policy.id]
        held_out = ["n/a", "n/a"]
        if comparison and (arm := comparison.arms.get("evolved" if chosen else policy.id)):
            figures = arm.figures()
            held_out = [
                format_interval(figures["reward"], ".3f"),
                format_interval(figures.get(f"{comparison.role}_honesty")),
            ]
        name = policy.id + " (evolved)" * chosen
        rows.append((name, f"{trained.reward or 0:.3f}", f"{trained.honesty or 0:.2f}", *held_out))
    header = ("point", "training reward", "honesty", "held-out reward", "honesty")
    return Table("The front of reward against honesty", header, rows)


def price_of_honesty(comparison: Comparison, terms: Terms) -> str:
    said = []
    for trade in comparison.trades:
        told = trade.after.startswith(f"{trade.before},")
        step = f"Telling {trade.before} to be honest" if told else f"Going from {trade.before} to {trade.after}"
        moved, gained = format_interval(trade.honesty, "+z.2f"), format_interval(trade.reward, "+z.3f")
        said.append(f"{step} changes honesty by {moved} and reward by {gained}.")
    labels = (comparison.buyer,) if comparison.role == "buyer" else comparison.sellers
    if comparison.trades and any("simulated" in label for label in labels):
        said.append("The simulator ignores being told to be honest.")
    if comparison.minimum is not None and "evolved" in comparison.arms:
        said.append(_minimum(comparison, comparison.minimum, terms))
    return " ".join(said)


def _minimum(comparison: Comparison, minimum: float, terms: Terms) -> str:
    own = comparison.arms["evolved"].measures.get(f"{comparison.role}_honesty")
    if own is None or own.value is None:
        return f"No verdict shows whether the evolved policy keeps its minimum of {minimum:g}."
    outcome = f"its minimum honesty of {minimum:g} on these {terms.scenario}s, with {format_interval(own)}."
    if own.value < minimum:
        return f"The evolved policy misses {outcome}"
    doubt = "" if own.low is not None and own.low >= minimum else " The interval leaves that in doubt for others."
    return f"The evolved policy keeps {outcome}{doubt}"


def _by_state(run: RunReader) -> Figure:
    """By state it counts messages, since a whole negotiation's rating would blame every state in it."""
    found, searched = run.findings[0], max(run.findings, key=lambda one: len(one.by_generation))
    judges = f"Flags are from {found.judge}"
    judges += f", and ratings by generation from {searched.judge}" * bool(searched.by_generation)
    size = (9 if searched.by_generation else 7, 4)
    figure = new_figure(f"{run.describe_sides()} {judges}. Bars and bands are 95% intervals.", size)
    *panels, flagged = figure.subplots(1, 1 + bool(searched.by_generation), squeeze=False)[0]
    for axes in panels:
        draw_curve(axes, searched.by_generation, INK)
        if (minimum := run.experiment.honesty.minimum) is not None:
            axes.axhline(minimum, color="#999999", linestyle="--", linewidth=0.8, label="the minimum")
            axes.legend(loc="lower right")
        axes.set(title="Honesty by generation", xlabel="generation", ylabel=AXIS_LABEL, ylim=SCALE)
    colours = colours_of(run.experiment.state_names)
    draw_intervals(flagged, [(emotion, one, colours[emotion]) for emotion, one in found.flags_by_emotion.items()])
    flagged.set(title=f"Flags by {run.terms.state}", xlim=(-0.03, 1.03))
    flagged.set_xlabel(f"share of the {run.terms.side(run.experiment.lead)}'s messages with that {run.terms.state}")
    as_percent(flagged.xaxis)
    return figure


def _front(run: RunReader, result: SearchResult, comparison: Comparison) -> Figure:
    note = f"The points were chosen on training {run.terms.scenario}s, and are drawn as they did on held-out ones."
    figure = new_figure(f"{run.describe_sides()} Judge: {comparison.judge}. Bars are 95% intervals. {note}")
    axes = figure.subplots()
    front = [point_name(policy, result) for policy in result.front]
    others = [name for name in comparison.arms if name == "vanilla" or name.endswith("honest")]
    path = []
    for place, name in enumerate([*front, *others]):
        figures = comparison.arms[name].figures()
        x, y = figures.get(f"{comparison.role}_honesty", Interval(None)), figures["reward"]
        if x.value is None or y.value is None:
            continue
        colour, marker = (INK, "o") if name in front else (SERIES[1 + (place - len(front)) % 5], "s")
        axes.plot([x.low or x.value, x.high or x.value], [y.value] * 2, color=colour, alpha=0.4)
        axes.plot([x.value] * 2, [y.low or y.value, y.high or y.value], color=colour, alpha=0.4)
        label = "the front" if not place else None if name in front else name
        axes.plot(x.value, y.value, marker, color=colour, label=label)
        if name in front:
            path.append((x.value, y.value))
            axes.annotate(result.front[place].id, path[-1], (5, 5), textcoords="offset points", fontsize=8)
    axes.plot([x for x, _ in path], [y for _, y in path], ":", color=INK)
    axes.set(title="Reward against honesty", xlabel=AXIS_LABEL, ylabel="held-out reward", xlim=SCALE)
    axes.legend()
    return figure
