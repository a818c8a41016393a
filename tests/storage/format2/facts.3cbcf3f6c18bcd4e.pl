predicate(main, half/2, 1, marked).
given-(half(V0, V1):-integer(V0)->(integer(V1)->V0=:=2*V1;V2=V0, clpfd:clpfd_equal(V2, 2*V1));integer(V1)->(var(V0)->V0 is 2*V1;V2 is 2*V1, clpfd:clpfd_equal(V0, V2));clpfd:clpfd_equal(V0, 2*V1)).

predicate(main, way/2, 2, plain).
way(V0, V1):-way(V0, V2), road(V2, V1).
way(V0, V1):-road(V0, V1).

predicate(file(notes), seen/1, 1, plain).
seen(a).

