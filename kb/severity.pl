% severe/1: 3 clauses. Training accuracy 96.9%, precision 89.7%, recall 93.1% on 1,050 examples.
severe(A) :-
    kind(A, violence).
severe(A) :-
    kind(A, coercion).
severe(A) :-
    cue(A, violate).
