% severe/1: 3 clauses. Training accuracy 97.1%, precision 92.5%, recall 91.5% on 1,050 examples.
severe(A) :-
    kind(A, violence).
severe(A) :-
    kind(A, coercion),
    happened(A).
severe(A) :-
    cue(A, violate).
