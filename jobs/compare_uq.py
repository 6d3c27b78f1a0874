"""ray job submit -- python jobs/compare_uq.py [the options of `raygcs compare-uq`]"""

import sys

from raygcs.cli.main import main

if __name__ == "__main__":
    main(["compare-uq", *sys.argv[1:]])
