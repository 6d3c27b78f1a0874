"""ray job submit -- python jobs/run_uq.py [the options of `raygcs uq`]"""

import sys

from raygcs.cli.main import main

if __name__ == "__main__":
    main(["uq", *sys.argv[1:]])
