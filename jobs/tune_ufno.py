"""The main job: ray job submit -- python jobs/tune_ufno.py [the options of `raygcs tune`]"""

import sys

from raygcs.cli.main import main

if __name__ == "__main__":
    main(["tune", "ufno", *sys.argv[1:]])
