"""Every search, by the name that `search.method` takes."""

from evoemo.search.methods.genetic import GeneticSearch
from evoemo.search.methods.guided import GuidedSearch
from evoemo.search.methods.pareto import ParetoSearch
from evoemo.search.search import Search

SEARCHES: dict[str, type[Search]] = {"guided": GuidedSearch, "genetic": GeneticSearch, "pareto": ParetoSearch}
