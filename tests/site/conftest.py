import re
import shutil
from pathlib import Path

import pytest

import raygcs
from raygcs.site.fitting import reservoirs_for
from raygcs.site.site_file import read_site

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def site_file(tmp_path):
    """An example, with some keys replaced, added, or left out if they are None."""

    def write(example="site.yaml", **changes):
        text = (EXAMPLES / example).read_text(encoding="utf-8")
        for key, value in changes.items():
            text = re.sub(rf"^{key}:.*\n(  - .*\n)*", "", text, flags=re.MULTILINE)
            text += "" if value is None else f"{key}: {value}\n"
        shutil.copy(EXAMPLES / "east.las", tmp_path)
        (tmp_path / example).write_text(text, encoding="utf-8")
        return tmp_path / example

    return write


@pytest.fixture(scope="session")
def bundled():
    return raygcs.load("radial")


@pytest.fixture
def reservoirs(site_file, bundled):
    return lambda **changes: reservoirs_for(read_site(site_file(**changes)), bundled)
