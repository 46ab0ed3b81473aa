"""Runs one job of `rigproof export` on the open .blend file, which is never saved.

blender -b FILE.blend --python-exit-code 1 --python ship.py -- JOB.json [THE FLAGS OF extract.py]
"""

import sys
from pathlib import Path

if __name__ == "__main__":
    sys.dont_write_bytecode = True
    sys.path.insert(0, str(Path(__file__).resolve().parent))
    from rigproof.ship.jobs import main

    main(*sys.argv[sys.argv.index("--") + 1 :])
