"""The open-set paper's variants, ablations and sweeps on BBN, and Sortal's additions one at a time."""

from pathlib import Path
from typing import Optional

from runs import DATA, SHARED, Recipe, committed, read, recipe_file, remembered, row, table, train, write
from scores import METRICS, Benchmark

BBN = Benchmark("bbn-open")
PUBLISHED = DATA / "bbn-open/published-llm-pseudo.jsonl"
PAPER = committed("open-set-paper") | {"epochs": 2}
# What two cores allow for a dozen rows.
SMALL = PAPER | {
    "stage_one.mentions": 500,
    "stage_two.most_requests": 8,
    "stage_two.parallel": 8,
    "stage_two.most_tokens": 300,
}
NO_STAGE_ONE: Recipe = {"stage_one.mentions": 0}


def fitted(recipe: Recipe, *more: object, extra: Optional[Path] = None) -> Path:
    return train([BBN.train, *filter(None, [extra])], BBN.dev, recipe, *SHARED, *more)[0]


def generated(recipe: Recipe, *more: object) -> tuple[Path, dict]:
    """What training with this recipe generates, which it then finds among the checkpoints."""
    first = fitted({key: value for key, value in recipe.items() if not key.startswith("stage_")} | NO_STAGE_ONE)
    arguments = ["generate", BBN.train, "--model", first, "--recipe", recipe_file(recipe), "--json", *SHARED, *more]
    return remembered(".jsonl", arguments)


def variants(llm: Optional[str]) -> None:
    figures: dict[str, dict] = {}

    def variant(label: str, recipe: Recipe, *more: object, extra: Optional[Path] = None) -> None:
        figures[label] = generated(recipe, *more)[1]
        row(label, *BBN.of_model(fitted(recipe, *more, extra=extra)))

    table("The paper's method on BBN", "variant", *METRICS)
    base = fitted(PAPER | NO_STAGE_ONE)
    row("Softmax threshold", *BBN.of_softmax(base))
    row("BASE", *BBN.of_model(base))
    variant("PGM", SMALL)
    own = None
    if llm:
        variant("LGM", SMALL | NO_STAGE_ONE, "--llm", llm)
        variant("FULL", SMALL, "--llm", llm)
        variant("w/o DS", SMALL | {"stage_two.random_demonstrations": True}, "--llm", llm)
        for variety in (0.1, 0.9):
            variant(f"λ = {variety}", SMALL | {"stage_two.variety": variety}, "--llm", llm)
        # The other rows change stage one or the loss, and keep FULL's sentences from the LLM.
        both, _ = generated(SMALL, "--llm", llm)
        own = write(both.with_suffix(".llm.jsonl"), (line for line in read(both) if line["source"] == "llm"))
    variant("w/o KE", SMALL | {"stage_one.random_keywords": True}, extra=own)
    variant("w/o UHCL", SMALL | {"contrastive.weight": 0}, extra=own)
    for threshold in (5e-5, 5e-3):
        variant(f"δ = {threshold}", SMALL | {"stage_one.keyword_threshold": threshold}, extra=own)
    variant("BERT-base as masked LM", SMALL | {"stage_one.masked_lm": "google-bert/bert-base-uncased"}, extra=own)
    variant("FULL, published sentences", SMALL, extra=PUBLISHED)

    for stage in ("stage_one", "stage_two"):
        rows = {label: each[stage] for label, each in figures.items() if each[stage]}
        if rows:
            table(stage, "variant", *next(iter(rows.values())))
        for label, each in rows.items():
            row(label, *each.values())


def additions() -> None:
    steps: dict[str, Recipe] = {
        "BASE": {},
        "+ a calibrated threshold": {"calibrate": True, "signals.one_vs_all": 1, "signals.energy": 0, "signals.distance": 0},
        "+ energy": {"signals.energy": 1},
        "+ distance": {"signals.distance": 1},
        "+ unlabelled words": {"unlabelled.words": 1},
        "+ unlabelled names": {"unlabelled.names": 1},
    }
    table("Sortal's additions on BBN", "variant", *METRICS)
    recipe = PAPER | NO_STAGE_ONE
    for label, step in steps.items():
        recipe = recipe | step
        row(label, *BBN.of_model(fitted(recipe)))
    whole, _ = BBN.default_run(0)
    first_round, _ = train([BBN.train], BBN.dev, NO_STAGE_ONE, "--checkpoints", BBN.checkpoints(0))
    row("+ tagging trains the encoder, no class balance", *BBN.of_model(first_round))
    row("+ stage one: the defaults", *BBN.of_model(whole))
