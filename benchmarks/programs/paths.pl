% Whether node 0 leads to a goal, where each of the links is an image that shows it up or down.

:- neural(state/2, [down, up]).
:- table joined/2.

connected(Links, Goal) :-
    joined(Links, Goal).

joined(_, 0).
joined(Links, Node) :-
    member(link(A, B, Image), Links),
    member(Node-Next, [A-B, B-A]),
    joined(Links, Next),
    state(Image, up).
