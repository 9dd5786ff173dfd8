"""From point clouds to walls, and to verdicts on modelled walls."""
