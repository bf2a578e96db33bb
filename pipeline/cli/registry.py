"""Every command, in the order of `--help`.

Each is `module:name` in this folder, where the name is a function, or a `typer.Typer` for a command with
subcommands. `--help` imports all these modules, so they import numerical libraries inside functions.
"""

COMMANDS = {
    "run": "run:run",
    "scan": "scan:scan",
    "group": "group:group",
    "folders": "folders:folders",
    "people": "listing:people",
    "status": "listing:status",
    "review": "review:review",
    "photos": "finding:photos",
    "search": "finding:search",
    "name": "deciding:name",
    "merge": "deciding:merge",
    "ignore": "deciding:ignore",
    "born": "deciding:born",
    "undo": "deciding:undo",
    "redo": "deciding:redo",
    "explain": "explain:explain",
    "export": "export:export",
    "forget": "erasing:forget",
    "prune": "erasing:prune",
    "backup": "backup:backup",
    "restore": "backup:restore",
    "refine": "refine:refine",
    "evaluate": "evaluate:evaluate",
    "train": "train:train",
    "demo": "demo:demo",
}
