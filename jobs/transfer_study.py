"""ray job submit -- python jobs/transfer_study.py [the options of `raygcs transfer-study`]"""

import sys

from raygcs.cli.main import main

if __name__ == "__main__":
    main(["transfer-study", *sys.argv[1:]])
