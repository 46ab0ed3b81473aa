"""Writes the open .blend file as a rig document.

blender -b --factory-startup --disable-autoexec FILE.blend --python-exit-code 1 --python extract.py -- --output OUT.json
"""

import sys
from pathlib import Path

if __name__ == "__main__":
    # This folder may belong to an installed package, which is not ours to write to.
    sys.dont_write_bytecode = True
    sys.path.insert(0, str(Path(__file__).resolve().parent))
    from rigproof.command import main

    main(sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else [])
