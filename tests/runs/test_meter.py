from evoemo.models.account import Account
from evoemo.models.journal import Journal
from evoemo.runs.meter import GUESSED_CALLS, Meter


def test_time_is_left_until_the_last_negotiation_ends_however_many_calls_they_take():
    account, meter = Account(Journal((), print), None, 1), Meter()
    meter.begin(account, 0, 10)
    account.asked = account.journal.spend.calls = 30 * GUESSED_CALLS
    meter.done = 9
    assert meter.seconds_left() > 0
    meter.done = 10
    assert meter.seconds_left() == 0
