"""`python -m facekin`."""

from facekin.pipeline.cli import main

if __name__ == "__main__":
    main()
