"""Data and labels as callers hold them, turned into the arrays that the engine reads."""
