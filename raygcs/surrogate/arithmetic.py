"""The precision that a network computes in."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import torch

from raygcs.surrogate.config import Precision


def for_training(precision: Precision, device: torch.device) -> torch.autocast:
    native = device.type == "cuda" and torch.cuda.is_bf16_supported(False)
    halved = precision == "bfloat16" or (precision == "auto" and native)
    return torch.autocast(device.type, torch.bfloat16, enabled=halved)


@contextmanager
def for_answers(precision: Precision, device: torch.device) -> Iterator[None]:
    """A GPU must give the CPU's answer, and the same one twice. Left alone, it would round
    convolutions to ten bits and add in any order."""
    with ExitStack() as stack:
        stack.enter_context(torch.autocast(device.type, torch.bfloat16, precision == "bfloat16"))
        if device.type == "cuda":
            stack.enter_context(torch.backends.cudnn.flags(enabled=True, allow_tf32=False))
            if not torch.are_deterministic_algorithms_enabled():
                torch.use_deterministic_algorithms(True, warn_only=True)
                stack.callback(torch.use_deterministic_algorithms, False)
        yield
