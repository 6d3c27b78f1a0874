"""A local run listens on loopback only and calls nothing outside the machine.

It runs in a network namespace of its own, with an address and a default route that lead nowhere,
and with none of the settings that would excuse it. strace records every use of an address.
"""

import ipaddress
import os
import re
import shutil
import subprocess
import sys

import pytest

ISOLATED = ["unshare", "--net"] + (["--map-root-user"] if os.geteuid() else [])
NETWORK = """
ip link set lo up
ip link add near type veth peer name far
ip address add 192.0.2.2/24 dev near
ip link set near up
ip link set far up
ip route add default via 192.0.2.1
"""


def can_trace():
    tools = all(map(shutil.which, ("unshare", "ip", "strace")))
    return (
        tools
        and not subprocess.run([*ISOLATED, "sh", "-ec", NETWORK], capture_output=True).returncode
    )


pytestmark = pytest.mark.skipif(not can_trace(), reason="needs strace, ip and network namespaces")


def outside_calls(tmp_path, *program):
    """Each listening on, or call to, an address that is not loopback; and how many were."""
    trace, switches = tmp_path / "trace", ("RAY_", "MLFLOW_", "DO_NOT_TRACK", "CI", "PYTEST")
    environment = {k: v for k, v in os.environ.items() if not k.startswith(switches)}
    environment["HOME"] = str(tmp_path)
    strace = ["strace", "-f", "--seccomp-bpf", "-qq", "-yy", "-o", trace]
    strace += ["-e", "trace=listen,connect,sendto,sendmsg,sendmmsg", "-e", "signal=none", "-s", "0"]
    command = [
        *ISOLATED,
        "sh",
        "-ec",
        f'{NETWORK}exec "$@"',
        "--",
        *strace,
        sys.executable,
        *program,
    ]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stderr
    outside, inside = [], 0
    for line in trace.read_text().splitlines():
        listening = re.search(r"listen\(\d+<TCP(?:v6)?:\[\[?(.*?)\]?:\d+\]>", line)
        called = re.search(r'(?:inet_addr\(|AF_INET6, )"([^"]+)"', line)
        if found := listening or called:
            address = ipaddress.ip_address(found[1])
            if (getattr(address, "ipv4_mapped", None) or address).is_loopback:
                inside += 1
            else:
                outside.append(line)
    return outside, inside


def test_the_trace_sees_an_open_port_and_an_outside_call(tmp_path):
    careless = (
        "import socket; socket.create_server(('', 0));"
        "socket.socket(type=socket.SOCK_DGRAM).sendto(b'', ('192.0.2.2', 9))"
    )
    assert len(outside_calls(tmp_path, "-c", careless)[0]) == 2


def test_a_search_with_two_workers_keeps_to_loopback(tmp_path, tiny_space, small):
    options = ["--data", small.folder, "--trials", "2", "--samples", "4", "--workers", "2"]
    outside, inside = outside_calls(tmp_path, "-m", "raygcs", "tune", tiny_space, *options)
    assert inside > 20 and not outside, "\n".join(outside)


def test_the_simulator_and_the_ui_keep_to_loopback(tmp_path):
    pytest.importorskip("opm")
    script = (
        "import raygcs, sys; raygcs.simulate('radial', cases=1, grid='2x8', out=sys.argv[1]);"
        "import urllib.request; urllib.request.urlopen(raygcs.ui()['url']).read()"
    )
    outside, inside = outside_calls(tmp_path, "-c", script, tmp_path / "data")
    assert inside > 10 and not outside, "\n".join(outside)
