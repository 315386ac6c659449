import pytest

from tests.processes import command
from tests.released import program_1

pytestmark = pytest.mark.slow


def test_a_program_for_the_first_release_still_finds_every_name():
    program_1.use_the_names()


def test_it_still_finds_every_command_and_flag():
    program_1.use_the_commands(command)


def test_it_still_finds_the_page():
    program_1.use_the_page()
