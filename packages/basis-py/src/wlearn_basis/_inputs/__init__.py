"""Data as callers hold it, turned into the blocks and typed columns that the engine reads."""
