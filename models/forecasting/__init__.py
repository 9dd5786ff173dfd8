"""Forecasts of actual cost, learnt from finished projects."""
