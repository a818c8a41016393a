predicate(main, red/1, 3, plain).
red(a).
red(c).
red('Émile').

predicate(main, says/1, 1, marked).
given-says('$percept'(1)).

predicate(main, shows/2, 4, marked).
given-shows(tensor, '$percept'(2)).
given-shows(file, '$percept'(3)).
given-shows(array, '$percept'(4)).
given-shows(image, '$percept'(5)).

predicate(main, warm/1, 1, marked).
learned('warm/1')-(warm(V0):-red(V0)).

