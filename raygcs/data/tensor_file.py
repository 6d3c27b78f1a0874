"""A tensor that `torch.save` wrote, read a case at a time. Nothing else is ever unpickled."""

import pickle
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import torch

from raygcs.errors import InputError


class TensorFile:
    """A tensor of floats whose first axis runs over cases, each of `case_shape`."""

    def __init__(self, path: Path, case_shape: tuple[int, ...]) -> None:
        self.path, tensor = path, _mapped(path)
        if not isinstance(tensor, torch.Tensor) or tensor.layout != torch.strided:
            raise InputError(f"{path} holds a {type(tensor).__name__}, not one dense tensor.")
        if not tensor.is_floating_point():
            raise InputError(f"{path} holds {tensor.dtype} values, not floats.")
        if tensor.shape[1:] != case_shape or not len(tensor):
            expected = ", ".join(map(str, ("cases", *case_shape)))
            raise InputError(f"{path} has shape {tuple(tensor.shape)}; it must be ({expected}).")
        self._cases = len(tensor)

    def __len__(self) -> int:
        return self._cases

    def __getitem__(self, index: Any) -> np.ndarray:
        # Mapped afresh for each read, or every page read would stay in this process's memory.
        return _mapped(self.path).detach()[index].to(torch.float32, copy=True).numpy()


def _mapped(path: Path) -> Any:
    try:
        with warnings.catch_warnings(action="ignore"):
            return torch.load(path, map_location="cpu", mmap=True, weights_only=True)
    except pickle.UnpicklingError:
        raise InputError(f"{path} holds other objects than tensors, and is not loaded.") from None
    except RuntimeError, OSError, ValueError:
        raise InputError(
            f"{path} is truncated, or is not what torch.save writes. Download it again."
        ) from None
