"""ray job submit -- python jobs/compare_models.py [the options of `raygcs compare`]"""

import sys

from raygcs.cli.main import main

if __name__ == "__main__":
    main(["compare", *sys.argv[1:]])
