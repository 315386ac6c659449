"""A session's state, as the terminal prints it."""

from typing import Any

from evoemo.cli.terminal import heading, say
from evoemo.cli.typed import lettered
from evoemo.domain import Domain
from evoemo.games.chips.model_players import describe_values
from evoemo.text import capital, one_line
from evoemo.workflows.assist.draft import Question

Shown = dict[str, Any]


def print_heading(state: Shown, domain: Domain) -> None:
    heading(state["title"])
    print_limits(state, domain)
    say(f"Policy: {state['policy_name']}. Helper: {state['helper']}. Against: {state['opponent']}.", "dim")


def print_limits(state: Shown, domain: Domain) -> None:
    if "budget" in state:
        price, target, budget = (domain.write(state[name]) for name in ("price", "target", "budget"))
        say(f"{capital(domain.terms.opening)} {price}, target {target}, {domain.terms.budget} {budget}")


def print_line(line: Shown, own_name: str | None) -> None:
    who = own_name if line["own"] and own_name else line["who"]
    emotion = f" ({line['emotion']})" if line.get("emotion") else ""
    ours = ", in EvoEmo's words" if line.get("by_code") else ""
    text = f"{who}{emotion}, {line['terms'].removesuffix('.')}{ours}: {one_line(line['message'])}"
    say(text.removesuffix(": "), "cyan" * line["own"])
    if reader := line.get("read_by"):
        say(f"  As read by {'the helper' if reader == 'helper' else reader}. If that is wrong, /correct it.", "dim")


def print_chips(state: Shown) -> None:
    if "holdings" not in state:
        return
    held = ", ".join(f"{count} {colour}" for colour, count in state["holdings"][state["seat"]].items())
    say(f"You hold {held}. To you: {describe_values(state['values'])}.", "dim")
    if offer := state["offer"]:
        trade = f"{offer['gives']} {offer['give']} for {offer['gets']} {offer['get']}"
        say(f"Seat {offer['from']} would give you {trade}. {one_line(offer['message'])}")


def print_help(given: Shown) -> None:
    words = "" if given["mode"] == "coach" else one_line(given["act"].get("message", ""))
    title = f"{given['mode'].title()}{' (vetoed)' if given['vetoed'] else ' (undone)' * given['undone']}"
    say(f"  {title}, {given['terms']}: {words}".removesuffix(": "), "green")
    say(f"  {one_line(given['words'])}", "dim")
    for flag in given["flags"]:
        say(f"  Flagged. {flag}", "yellow")


def print_question(question: Question, *, with_words: bool) -> None:
    say(str(question), "yellow")
    for letter, (label, draft) in lettered(question.choices).items():
        say(f"  {letter}) {label}" + f": {one_line(draft.message)}" * bool(with_words and draft.message))
