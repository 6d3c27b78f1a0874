"""Run one deck: python flow_process.py CASE.DATA

A process of its own, because Flow answers a second deck with the first one's results, and
because Flow is GPL. It imports nothing of raygcs.
"""

import sys

ARGUMENTS = [
    "--relaxed-max-pv-fraction=0",  # by default some cells need not converge, and mass leaks
    "--tolerance-mb=1e-11",  # a share of the pore volume, which 100 km make enormous
    "--initial-time-step-in-days=0.01",  # a longer one gives negative build-up
    "--threads-per-process=1",
    "--enable-async-ecl-output=false",
]

if __name__ == "__main__":
    from opm.simulators import BlackOilSimulator

    simulator = BlackOilSimulator(sys.argv[1], args=ARGUMENTS)
    simulator.step_init()  # run() would ignore the arguments
    while not simulator.check_simulation_finished():
        simulator.step()
    simulator.step_cleanup()
