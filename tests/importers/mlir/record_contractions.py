"""Records the cases of `jax_contractions.py` and `written_contractions.py`, as `record_stablehlo.py` does the others.

python -m tests.importers.mlir.record_contractions
"""

import jax

from tests.importers.mlir import jax_contractions
from tests.importers.mlir.jax_programs import PROGRAMS
from tests.importers.mlir.record_stablehlo import ARCHIVE, record, record_written
from tests.importers.mlir.written_contractions import CONTRACTIONS
from tests.importers.recordings import write_recordings

if __name__ == "__main__":
    jax.config.update("jax_traceback_in_locations_limit", 1)
    recordings = {name: record(name, program) for name, program in PROGRAMS.items() if name in vars(jax_contractions)}
    recordings |= {name: record_written(name, text) for name, text in CONTRACTIONS.items()}
    write_recordings(ARCHIVE.with_name("contractions.tar.xz"), recordings)
