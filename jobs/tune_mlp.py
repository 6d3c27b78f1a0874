"""ray job submit -- python jobs/tune_mlp.py [the options of `raygcs tune`]"""

import sys

from raygcs.cli.main import main

if __name__ == "__main__":
    main(["tune", "mlp", *sys.argv[1:]])
