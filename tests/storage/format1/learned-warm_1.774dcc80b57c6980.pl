warm(A) :-
    red(A).
