"""The workers' torch process group, listening only where their Ray nodes listen.

Ray Train's own set-up opens torch's rendezvous port on every interface, even for one worker.
"""

import ipaddress
import os
import socket

import ray.train
import torch
import torch.distributed as dist
from ray.train.backend import Backend
from ray.train.collective import broadcast_from_rank_zero
from ray.train.torch import TorchConfig


class _NoRendezvous(Backend):
    share_cuda_visible_devices = True


class DeferredTorchConfig(TorchConfig):
    """Leaves the process group to `join`."""

    @property
    def backend_cls(self) -> type[Backend]:
        return _NoRendezvous


def join(rank: int, workers: int, device: torch.device) -> None:
    host = ray.util.get_node_ip_address()
    address = ipaddress.ip_address(host)
    if address.is_loopback:
        loopback = socket.if_indextoname(1)
        os.environ["GLOO_SOCKET_IFNAME"] = os.environ["NCCL_SOCKET_IFNAME"] = loopback
    if rank == 0:
        family = socket.AF_INET if address.version == 4 else socket.AF_INET6
        listener = socket.create_server((host, 0), family=family)
        port = listener.getsockname()[1]
        broadcast_from_rank_zero((host, port))
        store = dist.TCPStore(
            host, port, workers, is_master=True, master_listen_fd=listener.detach()
        )
    else:
        host, port = broadcast_from_rank_zero(("", 0))
        store = dist.TCPStore(host, port, workers)
    backend = "nccl" if device.type == "cuda" else "gloo"
    dist.init_process_group(backend, store=store, rank=rank, world_size=workers)
