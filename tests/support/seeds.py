"""The seeds of a differential test: one ("17") or a range ("1-500")."""

import os


def chosen_seeds(usual):
    first, _, last = os.environ.get("DIFFERENTIAL_SEEDS", usual).partition("-")
    return range(int(first), int(last or first) + 1)
