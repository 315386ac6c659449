import evoemo
from tests.processes import command
from tests.released import program_1
from tests.support import TINY


def test_a_program_for_the_first_release_still_finds_every_name():
    program_1.use_the_names()


def test_it_still_finds_every_command_and_flag():
    program_1.use_the_commands(command)


def test_it_still_finds_the_page():
    program_1.use_the_page()


told = []


def leaves(view):
    told.append(view.simultaneous)
    return evoemo.Move("Goodbye.", "walk")


def test_it_still_finds_the_attributes_that_the_manual_left_out():
    small = {"search": TINY, "scenarios.holdout": 0}
    for protocol in ("alternating", "simultaneous"):
        changes = small | {"seller.agent": f"{__name__}:leaves", "negotiation.protocol": protocol}
        told.clear()
        run = evoemo.evolve("simulated", protocol, changes)
        assert set(told) == {protocol == "simultaneous"}
        assert not run.transcripts()[0].scenario.is_chips
    assert evoemo.evolve("chips", "chips", small).transcripts()[0].scenario.is_chips
