"""One HTML file that needs no other, with its tables beside it as CSV."""

import base64
import io
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import jinja2
from matplotlib.figure import Figure

from raygcs import __version__
from raygcs.comparison.tables import Table
from raygcs.files import write_text

PAGE, DOTS_PER_INCH = "report.html", 90
SETTINGS = ("lambda_r", "lambda_z", "learning_rate", "chosen")  # columns that are exact
HEADINGS = {
    "lambda_r": "λr",
    "lambda_z": "λz",
    "relative_l2": "relative L2",
    "relative_l2_dr": "of horizontal slope",
    "relative_l2_dz": "of vertical slope",
    "rmse": "RMSE",
    "r2": "R²",
    "plume_r2": "plume R²",
    "picp": "PICP",
    "picp_std": "± between cases",
    "picp_worst_tenth": "PICP of the worst tenth",
    "mpiw": "MPIW",
    "mpiw_std": "± between cases",
    "crps": "CRPS",
    "ssim": "SSIM",
    "outside_training": "share outside training",
    "mpe": "MPE",
    "mre": "MRE",
    "peak_mb": "peak memory (MB)",
    "training_minutes": "training (min)",
    "prediction_ms": "prediction (ms a case)",
}


def write_page(folder: Path, template: str, tables: Iterable[Table], **values: Any) -> list[Path]:
    """The page's path, then the tables'."""
    page = _environment().get_template(template).render(version=__version__, **values)
    texts = {folder / PAGE: page} | {folder / f"{t.name}.csv": t.csv() for t in tables if t.rows}
    for path, text in texts.items():
        write_text(path, text)
    return list(texts)


def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__), autoescape=True, undefined=jinja2.StrictUndefined
    )
    environment.filters |= {
        "png": _png,
        "csv": lambda table: _embedded("text/csv", table.csv().encode()),
        "cell": _cell,
        "heading": lambda column: HEADINGS.get(column, column.replace("_", " ")),
    }
    return environment


def _png(figure: Figure) -> str:
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=DOTS_PER_INCH)
    return _embedded("image/png", image.getvalue())


def _embedded(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def _cell(value: object, column: str = "") -> str:
    if isinstance(value, float):
        if column in SETTINGS:
            return f"{value:g}"
        return f"{value:,.0f}" if 100 <= abs(value) < 1e9 else f"{value:#.3g}".removesuffix(".")
    return f"{value:,}" if isinstance(value, int) else "–" if value is None else str(value)
