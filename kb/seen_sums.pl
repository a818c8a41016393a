% Lists of digit images, each with one number. What the number is, is for nesy to find out.

:- neural(digit/2, [0,1,2,3,4,5,6,7,8,9]).

:- modeh(1, total(+list, -number)).
:- modeb(1, total(+list, -number)).         % a clause may call itself
:- modeb(1, head(+list, -image)).
:- modeb(1, tail(+list, -list)).
:- modeb(1, digit(+image, -number)).
:- modeb(1, plus(+number, +number, -number)).

head([Head|_], Head).
tail([_|Tail], Tail).
