"""ray job submit -- python jobs/assess_site.py SITE.yaml [the options of `raygcs assess`]"""

import sys

from raygcs.cli.main import main

if __name__ == "__main__":
    main(["assess", *sys.argv[1:]])
