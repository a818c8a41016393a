% Declarations, variables, records, counters and triples.
declaration(1, '$module'(main), (table'$module'(main):way/2)).
declaration(1, '$module'(main), op(700, xfx, '$module'(main): ~>)).
declaration(1, '$module'(main), load_files(library(clpfd), [if(not_loaded), must_be_module(true)])).
declaration(1, '$module'(main), choice(coin/1, [heads-0.25, tails-0.75])).
declaration(1, '$module'(main), constraint(coin(heads))).
declaration(1, '$module'(main), set_prolog_flag(prefer_rationals, true)).
setting(clauses('$module'(main):here/1), set([(here(a):-true)])).
setting(global(note), set('$percept'(1))).
record(log, loaded).
record(log, asked).
counter(runs, 3).
counter('$gs_g', 1).
triple(a, near, b, user).
