% Diagnosis by abduction, with no network: why does no water come from the tap?

:- choice(faulty(+term, -label), [yes-0.05, no-0.95]).
:- choice(power_cut/1, [yes-0.01, no-0.99]).
:- dynamic lights_on/0.

:- constraint((lights_on, power_cut(yes))).

pipe(well, main_pump).
pipe(well, spare_pump).
pipe(main_pump, filter).
pipe(spare_pump, filter).
pipe(filter, tap).
pipe(main_pump, hose).

electric(main_pump).
electric(spare_pump).

%!  wet(+Part) is nondet.
%
%   True when water comes out of Part.

wet(well).
wet(Part) :-
    pipe(Source, Part),
    wet(Source),
    works(Part).

works(Part) :-
    \+ ( electric(Part), power_cut(yes) ),
    faulty(Part, no).

dry(Part) :-
    \+ wet(Part).
