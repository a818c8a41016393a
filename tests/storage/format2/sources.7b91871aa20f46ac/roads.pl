:- use_module(library(semweb/rdf_db)).
:- thread_local here/1.
:- recordz(log, loaded).

road(a, b).
road(b, a).
