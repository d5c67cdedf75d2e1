"""How a production's meaning comes from those of its parts.

The grammar files name these functions. A part is passed as the parameter that bears its name, so word order stays
in the data.
"""

import inspect

from fusen.explain.actions import clauses, conditions, nouns, predicates

ACTIONS = {
    name: function
    for module in (nouns, predicates, clauses, conditions)
    for name, function in inspect.getmembers(module, inspect.isfunction)
    if function.__module__ == module.__name__
}
