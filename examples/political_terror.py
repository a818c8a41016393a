"""Learn rules that tell, from the events of a country's report, how much political terror it has.

    python examples/political_terror.py [counts.csv]

It needs the 2018 reports in NESY_DATA, and takes a minute to read the opening part of each. To
learn from whole reports, give it the table that `nesy events FOLDER --by file` makes of them.
"""

import sys
from pathlib import Path

import pandas as pd
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline

import nesy
from nesy.datasets import country_reports

reports = {report.country: report for report in country_reports() if report.terror}
# The scale is about killing, torture and detention, which come before the part on fair trials.
texts = {name: each.text.split("Denial of Fair Public Trial")[0] for name, each in reports.items()}

# One row a report, with its events counted by aspect and stance.
counts = pd.read_csv(sys.argv[1]) if sys.argv[1:] else pd.DataFrame(nesy.events(texts).by_file())
counts = counts.set_index(counts.pop("file").map(lambda file: Path(file).stem)).loc[list(reports)]
terror = pd.Series(["high" if r.terror >= 3 else "low" for r in reports.values()], name="terror")

rules = nesy.RuleClassifier(form="rules", random_state=0)
print(rules.fit(counts, terror).theory_)

words = CountVectorizer(min_df=2).fit_transform(report.text for report in reports.values())
tf_idf = make_pipeline(TfidfTransformer(sublinear_tf=True), LogisticRegression(C=10))
folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=2, random_state=0)
for name, model, inputs in [("Rules", rules, counts), ("TF-IDF", tf_idf, words)]:
    accuracy = cross_val_score(model, inputs, terror, cv=folds).mean()
    print(f"{name}: {accuracy:.1%} of {len(terror)} reports, cross-validated")
