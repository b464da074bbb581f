"""An analysis as people read it: a table, or a graph for Graphviz."""
