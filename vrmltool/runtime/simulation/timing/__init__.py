"""The clock and the time-dependent nodes (4.6.9), which decide at which moments the simulation has to run."""
