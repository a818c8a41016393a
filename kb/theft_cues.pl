% What the wording of a judgment settles about its elements. Load it after theft.pl.
% The cue words are those of Huang and colleagues (ICDM 2020).

%!  states(+Text, +Element) is semidet.
%
%   True when a sentence has a cue for Element and nothing that cancels it.

states(Text, Element) :-
    Element \== tool,
    has_cue(Text, Element),
    \+ ( cancels(Element, Word), has(Text, Word) ).

%!  lacks(+Sentences, +Element) is semidet.
%
%   True when Element needs a cue, and no sentence has one.

lacks(Sentences, Element) :-
    memberchk(Element, [no_damage, attitude, surrender, again, young, forgive]),
    \+ ( member(_-Text, Sentences), has_cue(Text, Element) ).

has_cue(Text, Element) :-
    cues(Element, Words),
    member(Word, Words),
    has(Text, Word),
    \+ ( atom_concat('未', Word, Negated), has(Text, Negated) ),
    !.

has(Text, Word) :-
    sub_atom(Text, _, _, _, Word),
    !.

cues(no_damage, ['追回', '退还', '没有给被害人造成损失', '赔偿', '发还', '退缴', '退赔', '追还', '退赃',
                 '返还', '未给被害人造成经济损失', '归还']).
cues(attitude, ['如实供述', '主动交代', '认罪', '悔罪', '坦白', '如实交待']).
cues(surrender, ['自首']).
cues(again, ['因犯', '曾因犯罪', '累犯', '前科']).
cues(young, ['未成年', '未满十八周岁', '未满18周岁', '不满十八周岁', '不满18周岁']).
cues(forgive, ['谅解', '原谅']).
cues(indoor, ['入室', '入户', '家中', '卧室']).
cues(theft, ['扒窃', '扒取', '扒走', '上衣', '口袋', '衣兜']).

% An order to repay, a rejected plea, or a quotation of the statute.
cancels(no_damage, '责令').
cancels(Element, Word) :-
    memberchk(Element, [surrender, again]),
    member(Word, ['不予采纳', '不具有', '不符', '不构成', '不属', '不认定', '不予认定']).
cancels(Element, '多次盗窃、入户盗窃') :-
    memberchk(Element, [indoor, theft]).
