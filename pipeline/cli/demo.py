"""`facekin demo`: before and after, on an album that needs no download."""

from pathlib import Path
from typing import Annotated

import typer

from facekin.pipeline.cli.options import JsonOption
from facekin.pipeline.cli.tabular import refuse_with
from facekin.pipeline.cli.terminal import print_json, print_table, say
from facekin.pipeline.errors import UsageError


def demo(
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="Simulate another album.")] = 0,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Save the album as .parquet, to try refine and evaluate on."),
    ] = None,
    review: Annotated[
        bool, typer.Option("--review", help="Open the review page on a simulated album of drawn faces.")
    ] = False,
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="With --review: the port.")] = 0,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="With --review: only print the address.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Show before and after on a simulated album; needs no download."""
    if review:
        from facekin.pipeline.cli.review import review_demo

        refuse_with("--review", out=out, json=as_json)
        review_demo(seed, port, not no_browser)
        return
    from facekin.pipeline.evaluation.dataset import Dataset
    from facekin.pipeline.evaluation.runs import before_and_after
    from facekin.pipeline.evaluation.tuning import Baselines
    from facekin.pipeline.tables.write import PARQUET, write_table
    from refine.settings import Settings
    from refine.simulate import simulate_album

    album = simulate_album(seed=seed)
    if out:
        if out.suffix.lower() not in PARQUET:
            raise UsageError(f"--out {out}: the name must end in .parquet")
        write_table(album.table(), out)
    data = Dataset(album.faces, album.truth)
    before, after = before_and_after(data, Settings())
    results = {
        "Before: tight clusters": before,
        "Faces alone, best threshold": Baselines(data).run("constrained-linkage")[0],
        "After: merged on context": after,
    }
    if as_json:
        print_json({"simulated": True, **data.summary(), "results": [r.as_json() for r in results.values()]})
        return
    say(
        f"This album is simulated: {len(album.faces)} faces of {data.summary()['people']} people and some "
        "bystanders, with times, places and clothes.",
        "It shows what facekin does, not how well it will do on your photos.",
        "",
    )
    print_table(
        ["", "merges left for you", "precision", "recall", "F"],
        (
            [title, scores.merges_left, *(f"{x:.3f}" for x in (scores.precision, scores.recall, scores.f))]
            for title, result in results.items()
            if (scores := result.scores)
        ),
    )
    say(
        "",
        *([f"The album is in {out}."] if out else []),
        "Next: `facekin demo --review` to try the page, or `facekin run ~/Pictures`",
    )
