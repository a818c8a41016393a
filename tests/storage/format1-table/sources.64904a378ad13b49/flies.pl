% flies/1: 1 clause. Training accuracy 100.0%, precision 100.0%, recall 100.0% on 8 examples.
flies(A) :-
    birds_weight(A, B),
    B<10.
