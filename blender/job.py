"""Does the job in FOLDER/job.json on the open .blend file, which is never saved. `rigproof` runs this.

blender -b FILE.blend --python-exit-code 1 --python job.py -- FOLDER
"""

import sys
from pathlib import Path

if __name__ == "__main__":
    sys.dont_write_bytecode = True
    sys.path.insert(0, str(Path(__file__).resolve().parent))
    from rigproof.jobs import main

    main(Path(sys.argv[-1]))
