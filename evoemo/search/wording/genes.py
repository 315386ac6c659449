"""The states' wordings as genes of the guided search: which stay, which each policy gets, and which are rewritten."""

from collections.abc import Mapping, Sequence

import numpy as np

from evoemo.policy import Wording, wording_id
from evoemo.search.breeding.generations import genome_id
from evoemo.search.breeding.genome import Genome
from evoemo.search.breeding.operators import Matrix
from evoemo.search.learning.evidence import Evidence
from evoemo.search.learning.posterior import Draw, Posterior
from evoemo.search.settings import SearchSettings
from evoemo.search.wording.contest import OUTDONE, Contest, Proposal, WordingPool

Wordings = dict[str, Wording]  # by state. One that is left out has the run's own instruction.
DRAWS = 40
FEWEST_TURNS = 10  # in which a wording must have been seen, to lead
CARRIERS = 3  # policies that try a new wording
CHANCE_OF_LIES = 0.02  # below this, more lies than under the run's own instructions are no accident
UPDATE = "wording update"
LIED = "the model lied more often under it"


def review_pool(pool: WordingPool, posterior: Posterior, rng: np.random.Generator) -> WordingPool:
    """After a generation."""
    if not pool.alive:
        return pool
    evidence = posterior.evidence
    places, liars = {one: place for place, one in enumerate(evidence.wordings, 1)}, find_liars(evidence)
    draws = [posterior.mean, *(posterior.draw(rng) for _ in range(DRAWS))]
    worths, turns = np.array([*map(posterior.worth_of_wordings, draws)]), turns_of_wordings(evidence)
    seen, alive, leaders = [one for one in places if turns[places[one]] >= FEWEST_TURNS], [], []
    for state in evidence.states:
        own = [one for one in pool.alive if one.state == state and one in places and one not in liars]
        contest = Contest(own, worths[:, [places[one] for one in own]])
        alive += contest.survivors(leader := contest.leader(seen))
        leaders += [leader] if leader else []
    dropped = (
        Proposal(wording=one, dropped=LIED if one in liars else OUTDONE) for one in pool.alive if one not in alive
    )
    return WordingPool(alive=(*alive,), leaders=(*leaders,), dropped=(*pool.dropped, *dropped))


def turns_of_wordings(evidence: Evidence, *, flagged: bool = False) -> Matrix:
    """[wording], after the run's own instructions."""
    table = evidence.table
    counted = table.shown & table.flagged if flagged else table.shown
    return np.bincount(table.wording[counted], minlength=1 + len(evidence.wordings)).astype(float)


def find_liars(evidence: Evidence) -> set[Wording]:
    """By Fisher's exact test, on the turns that an audit has flagged."""
    if not (lies := turns_of_wordings(evidence, flagged=True))[1:].any():
        return set()
    from scipy.stats import hypergeom

    turns = turns_of_wordings(evidence)
    chances = hypergeom.sf(lies[1:] - 1, turns[1:] + turns[0], lies[1:] + lies[0], turns[1:])
    return {one for one, chance in zip(evidence.wordings, np.ravel(chances), strict=True) if chance < CHANCE_OF_LIES}


def leading(pool: WordingPool) -> Wordings:
    return {one.state: one for one in pool.leaders}


def best_under(pool: WordingPool, posterior: Posterior, weights: Draw) -> Wordings:
    """For Thompson sampling."""
    if not pool.alive:
        return {}
    worths = dict(zip(posterior.evidence.wordings, posterior.worth_of_wordings(weights)[1:], strict=True))
    return {one.state: one for one in sorted(pool.alive, key=worths.__getitem__) if worths[one] > 0}


def reworded(genome: Genome, wordings: Mapping[str, Wording], operator: str) -> Genome:
    if genome.wordings == wordings:
        return genome
    return genome.model_copy(update={"wordings": dict(wordings), "operators": (*genome.operators, operator)})


def with_leaders(elites: Sequence[Genome], pool: WordingPool, born: int, settings: SearchSettings) -> list[Genome]:
    """One whose wordings change is a new policy, and gets an id after those of the other children."""
    kept, wordings = list[Genome](), leading(pool)
    for place, one in enumerate(elites, settings.population - len(elites)):
        lineage = {"id": genome_id(born, place), "born": born, "parents": (one.id,), "operators": ("elitism",)}
        kept.append(one if one.wordings == wordings else reworded(one.model_copy(update=lineage), wordings, UPDATE))
    return kept


def updated(child: Genome, best: Wordings, pool: WordingPool, settings: SearchSettings) -> Genome:
    """Without the Bayesian update, it keeps what it inherited, as far as that is still in the contest."""
    inherited = {state: one for state, one in child.wordings.items() if one in pool.alive}
    return reworded(child, inherited if settings.retention == 1 else best, UPDATE)


def choose_rewrites(
    pool: WordingPool, states: Sequence[str], use: Matrix, count: int, born: int, rng: np.random.Generator
) -> list[Wording]:
    """States are drawn by their `use`. Each starts from its leader's text, which is empty for the run's own."""
    if not use.any():
        return []
    chosen = [str(states[row]) for row in rng.choice(len(states), count, p=use / use.sum())]
    return [
        Wording(id=wording_id(born, n), state=state, text=old.text if old else "", parent=old.id if old else "")
        for n, (state, old) in enumerate(zip(chosen, map(pool.leader, chosen), strict=True))
    ]


def hand_out(new: Sequence[Wording], children: Sequence[Genome], use: Matrix, first_free: int) -> list[Genome]:
    """Each wording goes to the children that show its state most. `use` is [child, state].

    The first child is the search's best guess, so it is the last to be asked. A child may have won the run before that
    was extended, so one that changes gets a new id, from `first_free` on.
    """
    genomes, use = [*children], use.copy()
    use[:1] /= 1000
    for one in [*new] * CARRIERS:
        column = use[:, children[0].states.index(one.state)]
        if column[place := int(column.argmax())] > 0:
            column[place], child = 0, children[place]
            renamed = child.model_copy(update={"id": genome_id(child.born, first_free + place)})
            genomes[place] = reworded(renamed, genomes[place].wordings | {one.state: one}, "new wording")
    return genomes
