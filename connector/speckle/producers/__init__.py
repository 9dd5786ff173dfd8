"""Where each authoring tool keeps a wall's data, and the step from elements to the wall table."""
