:- module(nesy_codec,
          [ decode/3,                   % +Wire, -Term, -Names
            encode/3,                   % +Term, +Names, -Wire
            write_wire/2                % +Wire, -Text
          ]).
:- set_module(base(system)).
:- set_prolog_flag(optimise, true).

/** <module> Terms on their way between Python and Prolog

Atoms, numbers and lists are their own wire form. Anything else is `[@(none), Tag, Content]`:
a name and the arguments of a compound, 0 and a variable's name, 1 and a string, 2 and a percept's
serial number, or 3 and the `[Tag, Keys, Values]` of a dict.
*/

%!  decode(+Wire, -Term, -Names) is det.
%
%   True when Wire stands for Term, whose named variables are the `Name=Var` pairs of Names.

decode(Wire, Term, Names) :-
    decode(Wire, Term, [], Names).

decode([@(none), Tag, Content], Term, Names0, Names) :-
    !,
    decode_pair(Tag, Content, Term, Names0, Names).
decode([Wire|Wires], [Term|Terms], Names0, Names) :-
    !,
    (   atomic(Wire)
    ->  Term = Wire,
        Names1 = Names0
    ;   decode(Wire, Term, Names0, Names1)
    ),
    decode(Wires, Terms, Names1, Names).
decode(Atomic, Atomic, Names, Names).

decode_pair(0, Name, Var, Names0, Names) :-
    !,
    (   (   Name == '_'
        ;   memberchk(Name=Var, Names0)
        )
    ->  Names = Names0
    ;   Names = [Name=Var|Names0]
    ).
decode_pair(1, Text, String, Names, Names) :-
    !,
    atom_string(Text, String).
decode_pair(2, Serial, '$percept'(Serial), Names, Names) :-
    !.
decode_pair(3, Parts, Dict, Names0, Names) :-
    !,
    decode(Parts, [Tag, Keys, Values], Names0, Names),
    pairs_keys_values(Pairs, Keys, Values),
    dict_pairs(Dict, Tag, Pairs).
decode_pair(Name, Wires, Compound, Names0, Names) :-
    decode(Wires, Arguments, Names0, Names),
    compound_name_arguments(Compound, Name, Arguments).

%!  encode(+Term, +Names, -Wire) is det.
%
%   True when Wire stands for Term. Variables take their name from Names, or else a number.
%
%   @error nesy(cyclic_term) or nesy(deep_term(Limit)); janus would crash on either.

encode(Term, Names, Wire) :-
    (   acyclic_term(Term)
    ->  true
    ;   throw(nesy(cyclic_term))
    ),
    nb_getval(nesy_depth, Depth),
    (   ground(Term)
    ->  wire(Term, Depth, Wire)
    ;   copy_term_nat(Term-Names, Copy-Labels),
        label_named(Labels),
        term_variables(Copy, Variables),
        label_rest(Variables, 1),
        wire(Copy, Depth, Wire)
    ).

label_named([]).
label_named([Name=Value|Names]) :-
    (   var(Value)
    ->  Value = '$nesy_variable'(Name)
    ;   true
    ),
    label_named(Names).

label_rest([], _).
label_rest(['$nesy_variable'(Name)|Variables], N0) :-
    atom_concat('_G', N0, Name),
    N is N0 + 1,
    label_rest(Variables, N).

wire(Term, Depth0, Wire) :-
    compound(Term),
    !,
    (   Depth0 > -3                     % a reply wraps the user's term in a few lists
    ->  Depth is Depth0 - 1,
        compound_wire(Term, Depth, Wire)
    ;   nb_getval(nesy_depth, Limit),
        throw(nesy(deep_term(Limit)))
    ).
wire(Term, _, Wire) :-
    (   ( atom(Term) ; number(Term) ; Term == [] )
    ->  Wire = Term
    ;   string(Term)
    ->  Wire = [@(none), 1, Term]
    ;   term_to_atom(Term, Wire)        % a stream, a clause reference or another handle
    ).

compound_wire('$nesy_variable'(Name), _, [@(none), 0, Name]) :-
    !.
compound_wire('$percept'(Serial), _, [@(none), 2, Serial]) :-
    integer(Serial),
    !.
compound_wire(List, Depth, Wires) :-
    is_list(List),
    !,
    wires(List, Depth, Wires).
compound_wire(Dict, Depth, [@(none), 3, Wires]) :-
    compound_name_arguments(Dict, Name, [Tag|Entries]),
    \+ atom(Name),
    Name \== [],
    !,
    dict_entries(Entries, Keys, Values),
    wires([Tag, Keys, Values], Depth, Wires).
compound_wire(Compound, Depth, [@(none), Text, Wires]) :-
    compound_name_arguments(Compound, Name, Arguments),
    atom_string(Name, Text),
    wires(Arguments, Depth, Wires).

wires([], _, []).
wires([Term|Terms], Depth, [Wire|Wires]) :-
    (   ( integer(Term) ; atom(Term) )
    ->  Wire = Term
    ;   wire(Term, Depth, Wire)
    ),
    wires(Terms, Depth, Wires).

dict_entries([], [], []).
dict_entries([Value, Key|Entries], [Key|Keys], [Value|Values]) :-
    dict_entries(Entries, Keys, Values).

%!  write_wire(+Wire, -Text) is det.
%
%   True when Text reads back as the term that Wire stands for, given the standard operators.

write_wire(Wire, Text) :-
    decode(Wire, Term, Names0),
    term_variables(Term, Variables),
    foldl(name_anonymous, Variables, Names0, Names),
    format(string(Text), '~W',
           [ Term,
             [quoted(true), spacing(next_argument), variable_names(Names), module(system)]
           ]).

name_anonymous(Var, Names0, Names) :-
    (   member(_=Named, Names0),
        Named == Var
    ->  Names = Names0
    ;   Names = ['_'=Var|Names0]
    ).
