"""Scoring, evaluating and refining formulas on Polygrad, which only ``device`` imports."""
