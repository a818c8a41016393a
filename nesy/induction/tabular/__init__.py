"""Learning one column of a table from the others, row by row.

column     the numbers and the words in one column; an empty cell is the word `MISSING`
condition  a comparison of one column with a number, or with some words
clause     conditions that must all hold, and the class that they speak for
rules      ordered clauses: the first that holds gives the class, and the last always holds
vote       weighted clauses: the class with the largest sum wins

columns -> bins -> boosting -> ordering -> theory -> prolog, with `learner` to lead the way.
`command` serves files, and `classifier` arrays and DataFrames.
"""
