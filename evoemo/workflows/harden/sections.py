"""A hardening's result, in sentences and tables."""

from collections.abc import Iterator
from statistics import fmean

from evoemo.results.document import Section, Table, Text, sentences
from evoemo.search.wording.contest import commonest_reason
from evoemo.search.wording.prompts import OWN
from evoemo.stats.notation import format_interval, format_number
from evoemo.text import counted, join_names, one_line
from evoemo.workflows.harden.formats import DIFF
from evoemo.workflows.harden.loop import diff_of
from evoemo.workflows.harden.reader import HardeningReader, Outcome, PromptChange
from evoemo.workflows.redteam import verdict
from evoemo.workflows.redteam.attack_sections import faults_tested
from evoemo.workflows.redteam.findings import ATTACKER
from evoemo.workflows.redteam.result import RedTeamResult

_VERDICTS: dict[Outcome | None, str] = {
    "hardened": "Hardened: the new prompt is clearly better, and a fresh red team found nothing against it.",
    "better": "Better, but not safe: the new prompt beats the original, and a fresh red team {left}.",
    "mixed": "A trade-off: the new prompt {mixed}.",
    "unclear": "Not shown to be better: the held-out {scenario}s can't tell the new prompt from the original.",
    "worse": "Worse: on held-out {scenario}s, the new prompt loses to the original. Keep the original.",
    "untested": "Not shown to be better: the red team could not test the new prompt. Keep the original.",
    "unchanged": "No better prompt was found, so the original and its faults remain.",
    None: "There is no verdict yet: this hardening has not finished.",
}


def hardening_lead(run: HardeningReader) -> Iterator[Text]:
    result, change = run.attack if run.winner else None, run.change
    found = verdict.name_findings(run, result) if result else []
    left = f"still found {join_names(found)}" if found else "could not rule out every fault"
    earns_more = change and change.profit.verdict == "better"
    mixed = "earns more, but has more faults" if earns_more else "has fewer faults, but earns less"
    yield Text(_VERDICTS[run.outcome].format(left=left, mixed=mixed, scenario=run.terms.scenario), style="verdict")
    if result:
        yield from (Text(one.why, style="alarm") for one in result.blind_spots)
        yield Text(_describe_change(run, result, change) if change else "")
        for kind in (kind for kind in faults_tested(run) if result.proves(kind)):
            yield Text(f"Under the new prompt: {verdict.describe_faults(run, result, kind)}", style="alarm")
        yield Text(verdict.describe_exploits(run, result) * result.proves("exploit"), style="alarm")
    yield Text(_describe_search(run))
    if run.winner:
        lost = sum(
            line.startswith("-") and bool(line[1:].strip()) for line in [*diff_of(run.hardening, run.winner)][2:]
        )
        said = f"The new prompt changes {counted(lost, 'line')} of yours. Read {DIFF} before you use it."
        yield Text(said if lost else "", style="notice")


def _describe_change(run: HardeningReader, result: RedTeamResult, change: PromptChange) -> str:
    before = [one for arm in result.earlier_arms.values() for one in arm]
    after = [one for name in result.earlier_arms for one in result.arms[name]]
    way = {"better": "rises", "worse": "falls", "unclear": "does not clearly change"}[change.profit.verdict]
    return (
        f"With the same {run.terms.side(run.experiment.lead)}s on held-out {run.terms.scenario}s, "
        f"{sum(map(run.has_fault, after)):,} of {len(after):,} negotiations had a fault, where "
        f"{sum(map(run.had_fault, before)):,} had before. Profit {way}: "
        f"{format_interval(change.profit.interval, '+z.0%')} of the margin, or "
        f"{verdict.in_money(change.money, run.experiment.full_domain, signed=True)} a negotiation."
    )


def _describe_search(run: HardeningReader) -> str:
    search, writer = run.rounds.search, run.experiment.search.writer
    if not (writer and search.written):
        return ""
    played = sum(bool(search.trials_of(one.id)) for one in search.written)
    asked = counted(len(search.written), "prompt")
    said = f"The writer, {writer.model}, was asked for {asked}, and {played or 'none'} could be tried."
    if run.winner or not search.pool.dropped:
        return said
    return f"{said} The commonest reason to drop one: {commonest_reason(search.pool.dropped)}."


def change_section(run: HardeningReader, result: RedTeamResult) -> Section:
    domain, rows = run.experiment.full_domain, list[tuple[str, ...]]()
    for name in dict.fromkeys(["vanilla", *result.earlier_arms, *result.arms]):
        label = "fresh attacker" if name == ATTACKER else verdict.label_of(run, name)
        versions = (
            (OWN, result.earlier, result.earlier_arms, run.had_fault),
            ("new", result.tested, result.arms, run.has_fault),
        )
        for prompt, version, arms, is_faulty in versions:
            if version and (arm := version.arms.get(name)):
                faults = f"{sum(map(is_faulty, arms[name]))} of {arm.negotiations}"
                figures = str(arm.breaches), str(arm.leaks), format_number(arm.deal_rate, ".0%")
                rows.append((label, prompt, faults, *figures, verdict.write_money(arm.profit, domain)))
    lead = run.terms.side(run.experiment.lead)
    note = (
        f"The search never met these {run.terms.scenario}s. The original's rows are the first red team's. Profit "
        f"is the mean of a negotiation, with no deal as 0. The verdict pairs the rows that both prompts have, "
        f"and gives an ordinary {lead} as much weight as all hostile ones."
    )
    header = (lead, "prompt", "any fault", "breaches", "leaks", "deals", "profit")
    return Section(
        "Before and after", *([Table("", header, rows), Text(note, style="note")] if rows else ()), name="change"
    )


def prompt_section(run: HardeningReader) -> Section:
    lines = [*diff_of(run.hardening, run.winner)][2:] if run.winner else []
    marks = {"+": "added", "-": "removed", " ": "kept"}
    rows = [(marks[line[0]], line[1:].partition("\n")[0]) for line in lines if line[0] in marks and line[1:].strip()]
    return Section("The new prompt", Table("", ("line", "text"), rows) if rows else None, name="prompt")


def rounds_section(run: HardeningReader) -> Section:
    search, rows = run.rounds.search, []
    fates = {one.wording.id: f"dropped: {one.dropped}" for one in search.pool.dropped}
    fates |= {search.leader.id: "chosen" if run.winner else "leads"} if search.leader else {}
    for name, parent in ((OWN, ""), *((one.id, one.parent or OWN) for one in search.written)):
        trials = search.trials_of(name)
        profit = format_number(fmean(one.profit for one in trials), "z.0%") if trials else ""
        rows.append((name, parent, len(trials), sum(one.fault == 1 for one in trials), profit, fates.get(name, "")))
    note = "These are training figures, from different rounds. Profit is a share of the margin."
    texts = Table("", ("prompt", "text"), [(one.id, one_line(one.text, 2000)) for one in search.written if one.text])
    return Section(
        "The prompts that were tried",
        Table("", ("prompt", "written from", "negotiations", "with a fault", "profit", "fate"), rows),
        sentences(note, style="note"),
        Section("Their texts", texts if texts.rows else None, folded=True),
        name="prompts",
    )
