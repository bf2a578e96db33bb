"""What is measured around a face: head, clothing, backdrop and thumbnail."""
