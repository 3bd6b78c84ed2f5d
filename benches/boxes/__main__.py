"""The tables of docs/results/box-paper.md. Arguments: the parts to run."""

import sys

import ablation
import ontonotes
import ufet
from runs import run_parts

parts = {
    "ufet": ufet.results,
    "ontonotes": ontonotes.results,
    "ufet-ablation": ablation.on_ufet,
    "ontonotes-ablation": ablation.on_ontonotes,
    "added": ufet.added,
}
run_parts(parts, sys.argv[1:])
