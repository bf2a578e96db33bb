"""`facekin refine`: a table of faces in, a table of people out."""

from pathlib import Path
from typing import Annotated

import typer

from facekin.pipeline.cli.options import ConfigOption, JsonOption, WorkersOption
from facekin.pipeline.cli.tabular import (
    TRAINED_ON,
    BaseColumnOption,
    BaseLabelsOption,
    BaseOption,
    ColumnOption,
    CostOption,
    DateOrderOption,
    EmbeddingsOption,
    PriorOption,
    SeedOption,
    WithoutOption,
    column_roles,
    one_at_most,
    print_results,
    with_options,
)
from facekin.pipeline.cli.terminal import note, print_json, say
from facekin.pipeline.config import load_config
from facekin.pipeline.wording import counted

SCORES = ("method", "stage", "precision", "recall", "f", "pairwise_f", "merges_left", "fused")


def refine(
    table: Annotated[
        Path, typer.Argument(help="Parquet, Feather, CSV, .npz or .npy, with a row for each face.")
    ],
    out: Annotated[
        Path, typer.Option(metavar="FILE", help="The table to write: CSV, TSV, Parquet or Feather.")
    ],
    embeddings: EmbeddingsOption = None,
    column: ColumnOption = None,
    base: BaseOption = None,
    base_column: BaseColumnOption = None,
    base_labels: BaseLabelsOption = None,
    name_column: Annotated[
        str | None, typer.Option(metavar="NAME", help="Known names, which bind the result.")
    ] = None,
    different: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Pairs of faces that are two people: row_a, row_b or id_a, id_b."),
    ] = None,
    without: WithoutOption = None,
    wrong_merge_cost: CostOption = None,
    prior: PriorOption = None,
    seed: SeedOption = None,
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
    from threadpoolctl import threadpool_limits

    from facekin.pipeline.evaluation.dataset import Dataset, Result
    from facekin.pipeline.tables.faces import read_faces
    from facekin.pipeline.tables.known import read_base, read_different, read_known_names
    from facekin.pipeline.tables.people import people_table, suggestions_table
    from facekin.pipeline.tables.write import check_table_path, refuse_overwriting, write_table
    from refine.tables.grouping import group_with_names
    from refine.tables.known import spread_names
    from refine.tables.table import listed

    one_at_most(base=base, base_column=base_column, base_labels=base_labels)
    settings = with_options(
        load_config(config).group,
        without,
        base=base,
        wrong_merge_cost=wrong_merge_cost,
        prior=prior,
        seed=seed,
    )
    outputs = [out, suggestions] if suggestions else [out]
    for path in outputs:
        check_table_path(path)
    refuse_overwriting(outputs, [table, embeddings, different])
    read = read_faces(
        table,
        truth_column=truth_column,
        embeddings=embeddings,
        columns=column_roles(column),
        date_order=date_order,
        other_columns=[name for name in (base_column, name_column) if name],
    )
    start = read_base(read.table, base_column, base_labels)
    names = read_known_names(read, name_column)
    apart = read_different(different, read.table, names.of_face)
    note(read.describe())

    with threadpool_limits(workers):
        grouping, known = group_with_names(read.faces, names, apart, settings, start)
    name_codes = spread_names(grouping.labels, known.name)
    if unclear := names.given_to_nobody(name_codes):
        note(f"The photos' tags do not make clear who these are: {listed(unclear)}.")
    face_names = names.text(name_codes) if name_column or read.people else None
    write_table(people_table(read.table, grouping, face_names), out)
    if suggestions:
        write_table(suggestions_table(grouping), suggestions)

    faces, clusters = len(read.faces), int(grouping.labels.max()) + 1
    alone = int((grouping.labels < 0).sum())
    data, method = Dataset(read.faces, read.truth), settings.base if start is None else "given"
    results = [
        Result(method, "base", data.score(grouping.base if start is None else start)),
        Result(method, "refined", data.score(grouping.labels)),
    ]
    seen = bool(truth_column) and data.was_trained_on(settings)
    if seen:
        note(TRAINED_ON)
    if as_json:
        scored = {"trained_on": seen, "results": [each.as_json() for each in results]} if truth_column else {}
        print_json({"faces": faces, "people": clusters, "ungrouped": alone, "out": out, **scored})
        return
    say(f"Wrote {out}: {counted(clusters, 'person', 'people')}, {counted(alone, 'face')} ungrouped.")
    if truth_column:
        print_results(results, SCORES)
