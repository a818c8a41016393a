% How often a run of fair tosses has enough heads.

:- choice(toss(+term, -label), [heads, tails]).

at_least(Wanted, Tosses) :-
    numlist(1, Tosses, Turns),
    include([Turn]>>toss(Turn, heads), Turns, Lucky),
    length(Lucky, Count),
    Count >= Wanted.
