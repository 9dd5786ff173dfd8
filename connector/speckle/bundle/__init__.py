"""Speckle's Parquet bundle: read with pyarrow, and enriched by patching its tables."""
