"""facekin sorts a photo collection by person, on your own machine."""
