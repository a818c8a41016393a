"""From a goal to its explanations: the table, the graph and the search, behind `Compiler`."""
