"""From the library to `refine` and back."""
