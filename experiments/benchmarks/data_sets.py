"""The tables that accuracy is measured on, and their splits."""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.model_selection import train_test_split


def load_sets(kind, folder, quick):
    """Return {name: (X, y)} without duplicate rows. `kind` is regression or classification."""
    if folder:
        frames = {path.stem: pd.read_csv(path) for path in sorted(Path(folder, kind).glob("*.csv"))}
        if not frames:
            raise SystemExit(f"{Path(folder, kind)} holds no CSV files")
    else:
        sets = _generated(kind) if quick else _bundled(kind)
        frames = {name: pd.DataFrame(X).assign(target=y) for name, (X, y) in sets.items()}
    distinct = {name: frame.drop_duplicates() for name, frame in frames.items()}
    return {
        name: (frame.iloc[:, :-1].to_numpy(float), np.array(frame.iloc[:, -1].tolist()))
        for name, frame in distinct.items()
    }


def split(kind, X, y, seed):
    """Return X to train on, X to test on, and the two parts of y. Classes keep their shares."""
    classes = y if kind == "classification" else None
    return train_test_split(X, y, test_size=0.25, random_state=seed, stratify=classes)


def _bundled(kind):
    if kind == "classification":
        names = "breast_cancer", "digits", "iris", "wine"
        return {name: getattr(datasets, f"load_{name}")(return_X_y=True) for name in names}
    # Friedman (1991) chose the noise of the second and third for a signal-to-noise ratio of 3.
    return {
        "diabetes": datasets.load_diabetes(return_X_y=True),
        "friedman1": datasets.make_friedman1(1000, noise=1, random_state=0),
        "friedman2": datasets.make_friedman2(1000, noise=125, random_state=0),
        "friedman3": datasets.make_friedman3(1000, noise=0.1, random_state=0),
    }


def _generated(kind):
    if kind == "classification":
        return {"moons": datasets.make_moons(80, noise=0.2, random_state=0)}
    return {"friedman3": datasets.make_friedman3(80, noise=0.1, random_state=0)}
