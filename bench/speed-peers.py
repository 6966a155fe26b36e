"""Times the Python peers of one task for speed.R.

Usage: python speed-peers.py TASK FOLDER

Reads the task's inputs from FOLDER/*.in, and writes to FOLDER/<peer>.out its CPU seconds and then
its answer. All files hold plain doubles.
"""

import math
import sys
import time
from pathlib import Path

import numpy as np
import scipy
import sklearn
from scipy.optimize import isotonic_regression, minimize_scalar
from sklearn.calibration import _sigmoid_calibration, _TemperatureScaling
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression

SCIPY = f"SciPy {scipy.__version__}"
SKLEARN = f"scikit-learn {sklearn.__version__}"
NUMPY = f"NumPy {np.__version__}"

# Each task maps a peer's name to the job that is timed, and to what reads an answer off its result.


def pav(y):
    return {SCIPY: (lambda: isotonic_regression(y), lambda fit: fit.x)}


def isotonic(x, y, at):
    def sort_and_pool():
        order = np.argsort(x)
        knots, outcomes = x[order], y[order]
        changes = knots[1:] != knots[:-1]
        if changes.all():
            return knots, isotonic_regression(outcomes).x
        starts = np.flatnonzero(np.r_[True, changes])
        counts = np.diff(starts, append=len(x))
        means = np.add.reduceat(outcomes, starts) / counts
        return knots[starts], isotonic_regression(means, weights=counts).x

    return {
        SCIPY: (sort_and_pool, lambda fit: np.interp(at, *fit)),
        SKLEARN: (lambda: IsotonicRegression().fit(x, y), lambda fit: fit.predict(at)),
    }


def interpolate(x, knots, values):
    return {NUMPY: (lambda: np.interp(x, knots, values), lambda result: result)}


def platt(x, y):
    regression = LogisticRegression(C=np.inf, tol=1e-6)
    return {
        # The routine behind CalibratedClassifierCV(method="sigmoid").
        f"{SKLEARN} calibrator": (
            lambda: _sigmoid_calibration(x, y),
            lambda fit: [-fit[1], -fit[0]],
        ),
        f"{SKLEARN} regression": (
            lambda: regression.fit(x[:, None], y),
            lambda fit: [fit.intercept_[0], fit.coef_[0, 0]],
        ),
    }


def softmax(logits, y):
    labels = y.astype(int) - 1
    logits = np.ascontiguousarray(logits.reshape(-1, len(y)).T)

    def minimise():
        shifted = logits - logits.max(axis=1, keepdims=True)
        truth = shifted[np.arange(len(labels)), labels].mean()
        return minimize_scalar(
            lambda slope: np.log(np.exp(slope * shifted).sum(axis=1)).mean() - slope * truth,
            bounds=(0.05, 20),
        )

    return {
        SCIPY: (minimise, lambda fit: [1 / fit.x]),
        # The routine behind CalibratedClassifierCV(method="temperature").
        SKLEARN: (lambda: _TemperatureScaling().fit(logits, labels), lambda fit: [1 / fit.beta_]),
    }


def cpu_seconds(job, calls=1):
    start = time.process_time()
    for _ in range(calls):
        job()
    return (time.process_time() - start) / calls


def best_seconds(job, budget=2):
    """As in measure.R."""
    first = max(cpu_seconds(job), 1e-3)
    calls = math.ceil(0.1 / first)
    runs = min(max(int(budget / (first * calls)), 1), 6)
    return min([first] + [cpu_seconds(job, calls) for _ in range(runs)])


def main(task, folder):
    tasks = {task.__name__: task for task in (pav, isotonic, interpolate, platt, softmax)}
    inputs = {path.stem: np.fromfile(path) for path in folder.glob("*.in")}
    for peer, (job, answer) in tasks[task](**inputs).items():
        np.r_[best_seconds(job), answer(job())].tofile(folder / f"{peer}.out")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
