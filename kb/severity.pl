% severe/1: 2 clauses. Training accuracy 97.0%, precision 92.0%, recall 91.5% on 1,050 examples.
severe(A) :-
    kind(A, violence),
    happened(A).
severe(A) :-
    kind(A, coercion),
    happened(A).
