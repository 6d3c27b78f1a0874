"""The workers' torch process group, which on a private Ray keeps to loopback.

Ray Train's own set-up opens torch's rendezvous port on every interface, even for one worker, and
torch then asks DNS for the name of each address that connects.
"""

import ipaddress
import os
import socket
from pathlib import Path

import ray
import torch
import torch.distributed as dist
from ray.train.backend import Backend
from ray.train.torch import TorchConfig


class _NoRendezvous(Backend):
    share_cuda_visible_devices = True


class _DeferredTorchConfig(TorchConfig):
    @property
    def backend_cls(self) -> type[Backend]:
        return _NoRendezvous


def torch_config(workers: int) -> TorchConfig:
    """Ray's own only for several workers that may be on several nodes; otherwise see `join`."""
    private = ipaddress.ip_address(ray.util.get_node_ip_address()).is_loopback
    return _DeferredTorchConfig() if private or workers == 1 else TorchConfig()


def join(rank: int, workers: int, device: torch.device, folder: Path) -> None:
    """Unless Ray has joined them, workers share a machine and meet in a file in `folder`."""
    if workers == 1 or dist.is_initialized():
        return
    loopback = socket.if_indextoname(1)
    os.environ["GLOO_SOCKET_IFNAME"] = os.environ["NCCL_SOCKET_IFNAME"] = loopback
    folder.mkdir(parents=True, exist_ok=True)
    store = dist.FileStore(str(folder / "rendezvous"), workers)
    backend = "nccl" if device.type == "cuda" else "gloo"
    dist.init_process_group(backend, store=store, rank=rank, world_size=workers)
