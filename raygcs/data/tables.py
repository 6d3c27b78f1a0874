"""Cases as Arrow tables, one row a case, and those tables as Parquet files."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from raygcs.schema.case import Case
from raygcs.schema.grid import Grid
from raygcs.schema.variables import VARIABLES


def to_table(cases: Sequence[Case]) -> pa.Table:
    columns = {
        "realisation": pa.array([case.realisation for case in cases], pa.int64()),
        "parameters": pa.array(
            [list(case.parameters.items()) for case in cases], pa.map_(pa.string(), pa.float64())
        ),
    }
    for name in cases[0].values:
        stacked = np.stack([case[name] for case in cases])
        column = pa.array(stacked.ravel())
        if stacked.ndim > 1:
            column = pa.ExtensionArray.from_storage(
                pa.fixed_shape_tensor(column.type, stacked.shape[1:]),
                pa.FixedSizeListArray.from_arrays(column, stacked[0].size),
            )
        columns[name] = column
    return pa.table(columns)


def to_cases(table: pa.Table, grid: Grid) -> list[Case]:
    arrays = {}
    for name in (name for name in table.column_names if name in VARIABLES):
        column, shape = table[name].combine_chunks(), VARIABLES[name].shape(grid)
        flat = column.storage.flatten() if shape else column
        arrays[name] = flat.to_numpy(zero_copy_only=False).reshape(len(table), *shape)
    labels = zip(table["realisation"].to_pylist(), table["parameters"].to_pylist(), strict=True)
    return [
        Case(grid, {name: array[row] for name, array in arrays.items()}, realisation, dict(drawn))
        for row, (realisation, drawn) in enumerate(labels)
    ]


def write_parquet(cases: Sequence[Case], path: Path, cases_per_row_group: int) -> None:
    first = cases[0].values
    pq.write_table(
        to_table(cases),
        path,
        row_group_size=cases_per_row_group,
        compression="zstd",
        use_dictionary=False,
        use_byte_stream_split=[
            f"{name}.list.element"
            for name in first
            if first[name].ndim and first[name].itemsize > 1
        ],
        write_statistics=False,
        write_page_checksum=True,
    )


def open_parquet(path: Path) -> pq.ParquetFile:
    return pq.ParquetFile(path, page_checksum_verification=True)
