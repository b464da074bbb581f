"""The walk: one pass that applies each op's rule. It is private to `inference`, whose clients ask an Analysis."""
