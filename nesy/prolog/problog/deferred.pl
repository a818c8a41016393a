:- module(nesy_deferred, []).
:- set_module(base(system)).
:- autoload(introspection, [possible_instances/2, weighted_clause/3]).

/** <module> What library.pl loads only when it is called

That module counts as a program's own, so a file that it loaded would be taken for the user's.
*/
