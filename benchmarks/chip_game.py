"""Three Bayesian agents' scaled surplus, and what it would be under other readings of the game."""

from dataclasses import replace

from evoemo.games.chips.bayesian import play_bayesian
from evoemo.games.chips.rules import SEATS, Board, deal_values, optimum
from evoemo.stats.intervals import mean_interval
from evoemo.stats.notation import format_interval

GAMES = 500


def as_is(seat, _):
    return seat


def no_learning(seat, _):
    return replace(seat, rounds=())


def answers_only(seat, _):
    """Offers teach it nothing if it takes them all for its own."""
    return replace(seat, rounds=tuple(replace(one, proposer=seat.seat) for one in seat.rounds))


def answers_shown(seat, board):
    """Each answer to a past offer, as if it had been a round of its own."""
    rounds = [
        replace(one, asked=(other,), taker=other if one.offer.gain(board.values[other]) < 0 else None)
        for one in seat.rounds
        for other in one.asked
    ]
    return replace(seat, rounds=(*rounds,))


def game(seed, colours, reading):
    board = Board(deal_values(seed, colours), seed)
    while (actor := board.to_act) is not None:
        board.play(play_bayesian(reading(board.seen_from(actor), board)))
    return sum(map(board.surplus, range(SEATS))), optimum(board.values)


for reading in (as_is, answers_only, answers_shown, no_learning):
    for colours in (2, 3, 4):
        games = [game(seed, colours, reading) for seed in range(GAMES)]
        mean = format_interval(mean_interval([gain / best] for gain, best in games), ".3f")
        pooled = sum(gain for gain, _ in games) / sum(best for _, best in games)
        print(f"{reading.__name__}, {colours} colours: mean of ratios {mean}, ratio of sums {pooled:.3f}", flush=True)
