"""`facekin refine`: a table of faces in, a table of people out."""

from pathlib import Path
from typing import Annotated

import typer

from facekin.pipeline.cli.options import ConfigOption, JsonOption, WorkersOption
from facekin.pipeline.cli.tabular import (
    BaseColumnOption,
    BaseOption,
    CostOption,
    DateOrderOption,
    EmbeddingsOption,
    WithoutOption,
    print_results,
    with_options,
)
from facekin.pipeline.cli.terminal import note, print_json, say
from facekin.pipeline.config import load_config
from facekin.pipeline.grouping.lightgbm_import import load_lightgbm_alone
from facekin.pipeline.wording import counted

SCORES = ("precision", "recall", "f", "pairwise_f", "merges_left")


def refine(
    table: Annotated[Path, typer.Argument(help="Parquet, CSV or .npy, with a row for each face.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The table to write: .csv, .tsv or .parquet.")],
    embeddings: EmbeddingsOption = None,
    base: BaseOption = None,
    base_column: BaseColumnOption = None,
    name_column: Annotated[
        str | None, typer.Option(metavar="NAME", help="Known names, which bind the result.")
    ] = None,
    different: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Pairs of faces that are two people: row_a, row_b or id_a, id_b."),
    ] = None,
    without: WithoutOption = None,
    wrong_merge_cost: CostOption = None,
    truth_column: Annotated[
        str | None, typer.Option(metavar="NAME", help="Score the result against this column.")
    ] = None,
    suggestions: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write the merges that were nearly made.")
    ] = None,
    date_order: DateOrderOption = None,
    config: ConfigOption = None,
    workers: WorkersOption = None,
    as_json: JsonOption = False,
) -> None:
    """Group a table of faces by person; needs no library or face model."""
    load_lightgbm_alone()
    from threadpoolctl import threadpool_limits

    from facekin.pipeline.evaluation.dataset import Dataset, Result
    from facekin.pipeline.tables.faces import read_faces
    from facekin.pipeline.tables.known import read_base, read_known
    from facekin.pipeline.tables.people import people_table, suggestions_table
    from facekin.pipeline.tables.write import check_table_path, refuse_overwriting, write_table
    from refine.grouping import group_faces

    settings = with_options(load_config(config).group, base, base_column, without, wrong_merge_cost)
    outputs = [out, suggestions] if suggestions else [out]
    for path in outputs:
        check_table_path(path)
    refuse_overwriting(outputs, [table, embeddings, different])
    given = read_faces(
        table,
        truth_column=truth_column,
        embeddings=embeddings,
        date_order=date_order,
        other_columns=[name for name in (base_column, name_column) if name],
    )
    start = read_base(given.table, base_column)
    known = read_known(given.table, name_column, different)
    note(given.describe())

    with threadpool_limits(workers):
        grouping = group_faces(given.faces, settings, known, start)
    write_table(people_table(given.table, grouping, known, name_column), out)
    if suggestions:
        write_table(suggestions_table(grouping), suggestions)

    faces, clusters = len(given.faces), int(grouping.labels.max()) + 1
    alone = int((grouping.labels < 0).sum())
    data, method = Dataset(given.faces, given.truth), "given" if base_column else settings.base
    results = [
        Result(method, "base", data.score(grouping.base if start is None else start)),
        Result(method, "refined", data.score(grouping.labels)),
    ]
    if as_json:
        scored = {"results": [result.as_json() for result in results]} if truth_column else {}
        print_json({"faces": faces, "people": clusters, "ungrouped": alone, "out": out, **scored})
        return
    say(f"Wrote {out}: {counted(clusters, 'person', 'people')}, {counted(alone, 'face')} ungrouped.")
    if truth_column:
        print_results(results, SCORES)
