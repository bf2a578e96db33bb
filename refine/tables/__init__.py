"""What the columns and cells of a face table mean. The command and the estimator share these rules."""
