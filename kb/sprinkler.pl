% Why is the grass wet? The weights are learned, from records in which much was not noted.

t(_)::cloudy.

t(_)::rain :- cloudy.
t(_)::sprinkler :- \+ cloudy.

t(_)::wet :- rain.
t(_)::wet :- sprinkler.

0.05::dew.
wet :- dew.

query(rain).
query(sprinkler).
