% severe/1: 2 clauses. Training accuracy 96.6%, precision 90.0%, recall 91.0% on 1,050 examples.
severe(A) :-
    kind(A, violence).
severe(A) :-
    kind(A, coercion),
    happened(A).
