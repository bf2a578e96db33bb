"""`facekin train`: adapts the prior to labelled data."""

from pathlib import Path
from typing import Annotated

import typer

from facekin.pipeline.cli.datasets import (
    DataArgument,
    DataOptions,
)
from facekin.pipeline.cli.options import JsonOption, taking
from facekin.pipeline.cli.tabular import (
    PriorOption,
    SeedOption,
    gain_in_words,
    print_rows,
    with_options,
)
from facekin.pipeline.cli.terminal import note, print_json, say
from facekin.pipeline.errors import UsageError
from facekin.pipeline.files import replacing

SCORES = ("precision", "recall", "f", "merges_left", "fused")


@taking(DataOptions)
def train(
    options: DataOptions,
    data: DataArgument,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The prior to write, such as mine.npz.")],
    folds: Annotated[int, typer.Option(min=2, metavar="N", help="The parts for cross-validation.")] = 3,
    prior: PriorOption = None,
    seed: SeedOption = None,
    as_json: JsonOption = False,
) -> None:
    """Adapt facekin to your own labelled tables, folders or reviewed library."""
    from threadpoolctl import threadpool_limits

    from facekin.pipeline.evaluation.means import gain, mean_results
    from facekin.pipeline.evaluation.report import provenance
    from facekin.pipeline.evaluation.training import cross_validate, trained
    from facekin.pipeline.tables.write import refuse_overwriting
    from refine.classifier.odds import classifier_for
    from refine.tables.table import listed

    chosen = options.configured
    settings = with_options(chosen.group, prior=prior, seed=seed)
    if (start := classifier_for(settings).prior) is None:
        raise UsageError("the config switches the prior off, so there is nothing to train")
    if out.is_dir():
        raise UsageError(f"{out} is a folder; give a file name")
    beside = [path.with_suffix(".npy") for path in data if path.is_file()]
    refuse_overwriting([out], [*data, *beside, *(options.labels or ()), options.embeddings])
    datasets = options.read(data)
    seen = [each.name for each in datasets if start.has_seen(each.faces)]

    with threadpool_limits(options.workers):
        scored = cross_validate(datasets, start, settings, folds, note)
        note("Training on everything")
        result = trained(datasets, start, settings.seed)
    with replacing(out) as file:
        result.save(file)

    before, after = [each.before for each in scored], [each.after for each in scored]
    means, gained = mean_results([*before, *after]), gain(before, after)
    if as_json:
        parts = [
            {"data": each.data.name, "before": each.before.as_json(), "after": each.after.as_json()}
            for each in scored
        ]
        print_json(
            provenance(settings)
            | {"out": out, "trained_on": seen, "datasets": parts, "mean": means, "gain": gained}
        )
        return
    print_rows(
        [{"data": each.data.name, "before_f": each.before.f, "after_f": each.after.f} for each in scored],
        ("data", "before_f", "after_f"),
    )
    say("", "Each was scored by a prior trained on the others. The means:", "")
    print_rows([{**row, "prior": row["method"]} for row in means], ("prior", *SCORES))
    say("", f"Training changes {gain_in_words(gained)}.")
    if seen:
        say(f"The starting prior was trained on {listed(seen)}, so both scores are too high there.")
    advice = (
        f"Use it with --prior {out}."
        if gained["f"] > 0
        else "It did no better, so keep the prior that you have."
    )
    say(f"Wrote {out}. {advice}")
