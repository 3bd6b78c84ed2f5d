"""Makes the shipped models. Run it through `cargo xtask models`."""

import shutil

from labels import add_labels
from stages import ENCODERS, train_stage

if __name__ == "__main__":
    for name in ENCODERS:
        shutil.copy(add_labels(name, train_stage(name)), "models")
