"""Which face model a library uses."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import cast

from facekin.features.errors import ModelError
from facekin.features.models.face_model import FaceModel, ModelName
from facekin.pipeline.errors import UsageError
from facekin.pipeline.library import Library
from facekin.pipeline.library.scanned.remembered import recall, remember


def chosen_model(
    library: Library, configured: FaceModel | None = None, name: str | None = None, folder: Path | None = None
) -> FaceModel:
    """The model of `--face-model`, else the config's, else the library's own: none changes by accident.

    Its files are in `folder`, else the config's folder, else the last one used, if that is still there.
    """
    stored = library.get("face_model_settings") or {}
    remembered = FaceModel(**stored | {"weights": stored.get("weights") and Path(stored["weights"])})
    model = configured or remembered
    if name and name.lower() != model.name:
        try:
            model = FaceModel(name=cast(ModelName, name.lower()), folder=model.folder)
        except ModelError as error:
            raise UsageError(f"--face-model: {error}") from error
    last = recall(library).models if model.name == remembered.name else None
    folder = folder or model.folder or (Path(last) if last and Path(last).is_dir() else None)
    return replace(model, folder=folder and folder.absolute())


def remember_models(library: Library, folder: Path | None) -> None:
    """Keeps a models folder that has worked, so that later commands need no `--models`."""
    if folder and folder.is_dir():
        remember(library, models=str(folder))


def adopt_model(library: Library, model: FaceModel, identity: str) -> None:
    """Makes `model` the library's own: only the photos that it embedded are grouped and searched."""
    settings = asdict(model) | {"weights": model.weights and str(model.weights), "folder": None}
    if library.get("face_model") != identity:
        library.drop_search_index()
    elif library.get("face_model_settings") == settings:
        return
    with library.writing():
        library.set("face_model", identity)
        library.set("face_model_settings", settings)
