"""Saying why: the causes of a contradiction, and how a dim came about."""
