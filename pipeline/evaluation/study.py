"""Scores the DBSCAN study: DBSCAN against k-means and agglomerative clustering, on samples."""

from facekin.pipeline.evaluation.dataset import Dataset, Result
from facekin.pipeline.evaluation.settings import StudySettings
from refine.arrays import Ints
from refine.evaluation.study import Sample, run_study
from refine.settings import Settings


def study_results(
    data: Dataset, truth: Ints, design: StudySettings, settings: Settings
) -> tuple[list[Sample], list[Result]]:
    samples = run_study(
        data.faces.embedding, truth, design.sizes, settings.pca_components or None, settings.seed
    )
    results = []
    for sample in samples:
        part = Dataset(data.faces.take(sample.rows), truth[sample.rows])
        for each in sample.results:
            method = f"{each.method} on {len(sample.rows)}"
            setting = f"eps {sample.eps:.2f} from the knee" if each.method == "dbscan" else None
            results.append(part.judge(method, "face-only", each.labels, each.seconds, setting))
    return samples, results
