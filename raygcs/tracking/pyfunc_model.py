"""A surrogate as an MLflow pyfunc. MLflow stores this file itself, so nothing is pickled."""

from pathlib import Path
from typing import Any

import numpy as np
from mlflow.models import set_model
from mlflow.pyfunc.model import PythonModel

from raygcs.errors import InputError
from raygcs.schema.case import make_case
from raygcs.schema.variables import inputs_among
from raygcs.surrogate.surrogate import Surrogate


class SurrogateModel(PythonModel):
    def load_context(self, context: Any) -> None:
        self._surrogate = Surrogate.load(Path(context.artifacts["surrogate"]))

    # The hint is for MLflow: from any truer one it infers a schema that refuses arrays.
    def predict(self, context: Any, model_input: np.ndarray, params: Any = None) -> dict[str, Any]:
        """The inputs of an array file, by name, to each field as (case, time, *space)."""
        arrays = {name: np.asarray(model_input[name]) for name in inputs_among(model_input)}
        counts = {array.shape[:1] for array in arrays.values()}
        if len(counts) != 1 or counts & {(), (0,)}:
            needed = ", ".join(("active", *self._surrogate.inputs))
            raise InputError(f"Give {needed}, each with one entry for each case.")
        cases = (
            make_case(
                self._surrogate.grid, dict(zip(arrays, values, strict=True)), place=f"case={i}"
            )
            for i, values in enumerate(zip(*arrays.values(), strict=True))
        )
        fields = [self._surrogate.predict(case) for case in cases]
        return {
            str(name): np.stack([case[name] for case in fields]) for name in fields[0].data_vars
        }


set_model(SurrogateModel())
