"""Learning one column of a table from the others, row by row.

column     the numbers and the words in one column; an empty cell is the word `MISSING`
condition  a comparison of one column with a number, or with some words
clause     conditions that must all hold, and the class that they speak for
rules      ordered clauses: the first that holds gives the class, and the last always holds
vote       weighted clauses: the class with the largest sum wins

`learner` leads columns through `screening`, `bins`, `boosting`, `ordering` and `tidying` to a
`theory`, which `prolog` writes and `reading` reads back. `files` and `prediction` serve the
commands, and `classifier` serves arrays and DataFrames.
"""
