"""Reading programs. `formats` lists the kinds of file, and `sources` imports only the reader that a source needs."""
