from tests.pipeline.scan.album import album, pooled  # noqa: F401
