"""`evoemo negotiate`, from a script and at a real terminal."""

import os
import pty
import select
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from evoemo.workflows.assist.session import load_sessions
from tests.loopback import HANG
from tests.processes import command
from tests.support import EVOEMO, written

REAL = ["negotiate", "simulated", "--kind", "real", "--title", "Lamp", "--price", 120, "--target", 85]


def stored():
    (session,) = load_sessions(Path("populations/assisted")).values()
    return session


@pytest.mark.slow
def test_the_terminal_plays_each_mode_and_continues_after_quitting():
    arguments = ["negotiate", "simulated", "--title", "Desk", "--price", "1k", "--budget", 950, "--veto", 0]
    arguments += ["--set", "seller.simulator.temper=-20"]
    first = command(*arguments, input="\n/coach\n/nonsense\n510 That's my budget.\n\n/quit\n").stdout
    assert all(words in first for words in ("Advisor, offer", "Type a price", "Flagged. False limit"))
    second = command(*arguments, "--continue", first.split("--continue ")[1].split()[0], input="/delegate\n").stdout
    assert "offer $510: That's my budget." in second and "Delegate, " in second and "your target of $750" in second
    assert "Buyer (neutral), offer" in command("negotiate", "simulated", "--kind", "watch").stdout
    assert "even share" in command("negotiate", "simulated", "--kind", "chips", input="\n" * 9).stdout
    assert [line.split()[-2] for line in command("summary").stdout.splitlines() if " simulated" in line] == [
        "chips",
        "practice",
    ]


def test_a_real_negotiation_asks_before_it_ends_and_can_be_corrected():
    lines = [
        *["/seller Hi, it's a nice lamp.", "Is it still available?", "Yes.", "walk me through its faults?", "b"],
        *["/me 800", "80", "I can take $10 off", "$112", "/correct 110", "/budget 100", "85 $85 cash?"],
        *["ok deal, when can you pick up?", "b", "/undo", "/accepted =90 ok deal, $90 and it's yours"],
    ]
    said = command(*REAL, "--mode", "none", input="\n".join(lines) + "\n").stdout
    assert all(words in said for words in ("accept their $120?", "a) They ask $110", "Did they accept your $85?"))
    assert "You pay $90, which is $5 above your target of $85." in said
    session = stored()
    assert [act.price for act in session.acts] == [None, None, None, None, 80, 110, 85, 90]
    assert (session.acts[5].message, session.scenario.budget) == ("I can take $10 off", 100)

    assert f"{session.id}" in command("negotiate", "--list").stdout
    said = command(*REAL, "--reopen", session.id, input="/delegate 0\n").stdout
    assert "Only you can end a real negotiation" in said and stored().acts[-1].action == "offer"
    assert (
        command(*REAL, "--delete", session.id).returncode == 0
        and session.id not in command("negotiate", "--list").stdout
    )


@contextmanager
def terminal(*arguments):
    """Gives a function that types, and then waits for some words."""
    ours, theirs = pty.openpty()
    process = subprocess.Popen([*EVOEMO, *map(str, arguments)], stdin=theirs, stdout=theirs, stderr=theirs)

    def type_and_wait(keys, words):
        os.write(ours, keys.encode())
        seen, deadline = b"", time.monotonic() + 120
        while words.encode() not in seen:
            assert select.select([ours], [], [], max(deadline - time.monotonic(), 0))[0], seen
            seen += os.read(ours, 4096)

    try:
        yield type_and_wait
    finally:
        process.kill()
        process.wait()
        os.close(ours)
        os.close(theirs)


@pytest.mark.slow
def test_at_a_terminal_a_paste_is_one_message_and_a_second_enter_sends_nothing_unread():
    with terminal(*REAL) as typing:
        typing("", "Enter sends the proposal")
        typing("80\n", "Paste the seller's reply")
        typing("Too low.\nI could do 100.\n", "Enter sends the proposal")
        typing("\n", "Enter sends the proposal")
        assert [act.message for act in stored().acts] == ["My offer is $80.", "Too low.\nI could do 100."]


@pytest.mark.slow
def test_at_a_terminal_the_person_moves_while_the_helper_hangs(server):
    server.script = lambda *_: HANG
    with terminal("negotiate", written(Path("e.yaml"), server.experiment()), *REAL[2:]) as typing:
        typing("", "You can type your own move")
        typing("80\n", "You, offer $80")
        typing("Lowest is 100\n", "go on without it")
        typing("\n", "As read by code")
    assert [act.price for act in stored().acts] == [80, 100]


def test_a_word_typed_to_veto_is_not_sent_as_a_message():
    said = command(*REAL, "--mode", "delegate", "--veto", 60, input="stop\n").stdout
    assert "Delegate (vetoed)" in said and not stored().acts


def test_a_typed_price_may_have_several_words():
    command("negotiate", "simulated", "--kind=real", "--title=House", "--price=$1.4M", input="1.15 million, in cash\n")
    assert (stored().acts[0].price, stored().acts[0].message) == (1_150_000, "in cash My offer is $1,150,000.")
