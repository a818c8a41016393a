"""Synthesising what no flat set of clauses can say: recursion, new predicates, chains of functions.

Examples rarely hold their own recursive calls, so the machine cannot look those up. Whole programs
are generated instead, and run in Prolog. `operations` and `vocabulary` give the parts of a clause,
`skeletons` the ways to recurse, and `proposals` the programs. `search` races them for one direction
of the head's arguments, `directions` shares out the work, and `writing` makes the theory, with what
`termination` asks for.
"""
