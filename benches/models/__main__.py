"""The tables of docs/results/shipped-models.md and custom-types.md. Arguments: the parts to run."""

import sys

import discovery
import fine_types
import ordinary_text
import own_types
import shipped
from runs import run_parts

parts = {
    "ordinary": lambda: ordinary_text.print_results("test", shipped.MODELS),
    "fine": lambda: fine_types.print_results("test", shipped.MODELS),
    "official": lambda: fine_types.print_official_results(shipped.MODELS),
    "shipped": shipped.results,
    "teach": own_types.teaching,
    "train": own_types.training,
    "discover": discovery.results,
}
run_parts(parts, sys.argv[1:])
