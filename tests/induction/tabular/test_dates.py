"""Columns of dates get thresholds, which arrays and Prolog read alike."""

from datetime import date, datetime, timedelta

import pandas as pd
import pytest

import nesy
from nesy.induction.tabular.dates import date_kind, day_of, iso, last_day_until

DAYS = [date(2023, 9, 20) + timedelta(n) for n in range(200)]


def written(day, spelling):
    return spelling.format(datetime.combine(day, datetime.min.time()))


def test_a_threshold_becomes_a_date_that_parts_the_days_alike():
    days = [day_of(str(date(2023, 1, 1) + timedelta(n))) for n in range(800)]
    for threshold in [*range(20231100, 20240400, 7), 20240000, 20240100, 20240230, 20240300.5]:
        day = last_day_until(threshold)
        assert day == max(each for each in days if each <= threshold)
        assert day_of(iso(day)) == day


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (["2024-01-31", " 2024/2/1", "", "soon", "2024-02-01T10:00:00"], "date"),
        (["01.02.2024", "01.03.2024"], "date"),
        (["01/02/2024", "13/02/2024"], "dmy"),
        (["1/2/2024 9:30 AM", "2/13/2024 1:00 PM"], "mdy"),
        (["01/02/2024", "01/03/2024"], None),
        (["13/02/2024", "02/13/2024"], None),
        (["2024-01-31", "2024-02-01", "45123"], None),
        (["2024-01-31", "red", "green"], None),
        (["1.2.3", "10.0.0.1"], None),
        (["2024-01-31", "2024-02-01", "2024-13-45"], "date"),
        (["01.02.2024", "01.03.2024", "01.13.2024"], None),
        (["2024-01-31 approved", "2024-01-31 rejected"], None),
    ],
)
def test_the_order_of_day_and_month_is_never_guessed(cells, kind):
    assert date_kind(cells) == kind


@pytest.mark.parametrize(
    "spelling",
    [
        *("{:%Y-%m-%d}", "{:%Y-%m-%dT%H:%M:%S.%f}", "{:%Y-%m-%d}+01:00"),
        *("{:%d.%m.%Y}", "{:%d/%m/%Y}", "{:%m/%d/%Y, %I:%M %p}"),
    ],
)
def test_dates_get_thresholds_in_arrays_and_in_prolog(spelling, tmp_path):
    words = ["", "9999-12-31", "2024-02-45"]
    X = pd.DataFrame({"issued": [*(written(day, spelling) for day in DAYS), *words]})
    y = ["old" if day.year == 2023 else "new" for day in DAYS] + ["old"] * 3
    model = nesy.RuleClassifier(form="rules", random_state=0).fit(X, y)
    assert "If issued > 2023-12-31, then class is new." in str(model.theory_)
    assert model.predict(X).tolist() == y
    others = pd.DataFrame({"issued": pd.to_datetime(["2023-12-31", "2030-01-01"])})
    assert model.predict(others).tolist() == ["old", "new"]

    model.theory_.save(tmp_path / "rules.pl")
    kb = nesy.load_kb(tmp_path / "rules.pl")
    rows = [([nesy.Term("=", "issued", cell)],) for cell in X["issued"]]
    assert kb.predict(f"{model.theory_.schema.predicate()}/2", rows) == y


@pytest.mark.parametrize("spelling", ["{:%m/%d/%y}", "{:%d %b %Y}", "{:%B %d, %Y}", "{:01/%m/%Y}"])
def test_dates_that_get_no_thresholds_are_named(spelling):
    X = pd.DataFrame({"issued": [written(day, spelling) for day in DAYS], "n": [0, 1] * 100})
    notes = nesy.RuleClassifier(form="rules").fit(X, X["n"]).theory_.notes
    assert any("dates in issued are read as text" in note for note in notes)


def test_saved_rules_keep_their_dates_and_refuse_another_order(tmp_path, capsys, monkeypatch):
    from nesy.cli import run

    monkeypatch.chdir(tmp_path)
    rows = (f"{day},{n % 7}0%,{day.year == 2024 and n % 7 > 3}\n" for n, day in enumerate(DAYS))
    (tmp_path / "t.csv").write_text("issued,rate,late\n" + "".join(rows))
    run(["learn", "t.csv", "--out=rules.pl", "--form=rules", "--folds=0"])
    (tmp_path / "new.csv").write_text("issued,rate\n02.03.2024,60%\n2024-03-02,0%\n2.3.2023,60%\n")
    (tmp_path / "more.pl").write_text("other.\n")  # with which Prolog runs the rules
    for sources in (["rules.pl"], ["rules.pl", "more.pl"]):
        capsys.readouterr()
        run(["predict", *sources, "new.csv", "--explain"])
        lines = capsys.readouterr().out.splitlines()[1:]
        assert [line.split(",")[2] for line in lines] == ["True", "False", "False"]
        assert "issued > 202" in lines[0]
    (tmp_path / "new.csv").write_text("issued,rate\n02/03/2024,60%\n")
    with pytest.raises(nesy.LoadError, match=r"new.csv:2: .* 02/03/2024 is not a date as training"):
        run(["predict", "rules.pl", "new.csv"])
