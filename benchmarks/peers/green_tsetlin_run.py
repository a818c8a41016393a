"""Train green-tsetlin on a saved bit matrix, and print its figures as JSON.

Runs among the peers: green_tsetlin_run.py DATA.npz CLAUSES EPOCHS SEED CLOCK
"""

import json
import sys
import time

import green_tsetlin as gt
import numpy as np

data, clock = np.load(sys.argv[1]), getattr(time, sys.argv[5])
n_clauses, epochs, seed = map(int, sys.argv[2:5])
(X, y), (X_test, y_test) = (
    (data[f"{part}_x"].astype(np.uint8), data[f"{part}_y"].astype(np.uint32))
    for part in ("train", "test")
)
machine = gt.TsetlinMachine(
    X.shape[1], n_clauses, 10, s=10.0, threshold=300, boost_true_positives=True
)


def seconds_to_train(train, evaluate, n_epochs):
    trainer = gt.Trainer(
        machine, n_epochs=n_epochs, seed=seed + 1, early_exit_acc=2.0,
        load_best_state=False, progress_bar=False,
    )  # fmt: skip
    trainer.set_train_data(*train)
    trainer.set_eval_data(*evaluate)
    start = clock()
    trainer.train()
    return clock() - start


seconds = seconds_to_train((X, y), (X[:1], y[:1]), epochs)

# It predicts in two ways, row by row and as its trainer's evaluation. The faster one counts.
predictor = machine.get_predictor()
predictor.predict(X_test[0])
start = clock()
predicted = [predictor.predict(row) for row in X_test]
by_row = clock() - start
in_trainer = seconds_to_train((X[:1], y[:1]), (X_test, y_test), 3) / 3

accuracy, rate = float(np.mean(predicted == y_test)), len(X_test) / min(by_row, in_trainer)
print(json.dumps({"seconds": seconds, "accuracy": accuracy, "rate": rate}))
