"""Every search, by the name that `search.method` takes."""

from evoemo.search.genetic import GeneticSearch
from evoemo.search.guided import GuidedSearch
from evoemo.search.pareto import ParetoSearch
from evoemo.search.search import Search

SEARCHES: dict[str, type[Search]] = {"guided": GuidedSearch, "genetic": GeneticSearch, "pareto": ParetoSearch}
