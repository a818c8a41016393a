% What kb/rights.pl concludes about each event of one document.

%!  verdicts(+Facts, -Verdicts) is det.
%
%   Verdicts has [Event, Severity, Harms] for each event of Facts, which are then forgotten.

verdicts(Facts, Verdicts) :-
    setup_call_cleanup(
        maplist(assertz, Facts, References),
        findall([Event, Severity, Harms],
                ( severity(Event, Severity),
                  findall([Perpetrator, Victim], harm(Event, Perpetrator, Victim), Harms)
                ),
                Verdicts),
        maplist(erase, References)).
