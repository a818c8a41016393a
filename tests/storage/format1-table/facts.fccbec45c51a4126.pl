predicate(main, birds/4, 8, plain).
birds(swift, 0.04, air, true).
birds(gull, 1, sea, true).
birds(duck, 1.2, lake, true).
birds(crow, 0.5, land, true).
birds(emu, 36, land, false).
birds(penguin, 23, sea, false).
birds(ostrich, 110, land, false).
birds(rhea, 25, land, false).

predicate(main, birds_flies/2, 1, plain).
birds_flies(V0, V1):-birds(V0, V2, V3, V1), V1\==''.

predicate(main, birds_habitat/2, 1, plain).
birds_habitat(V0, V1):-birds(V0, V2, V1, V3), V1\==''.

predicate(main, birds_weight/2, 1, plain).
birds_weight(V0, V1):-birds(V0, V1, V2, V3), V1\==''.

