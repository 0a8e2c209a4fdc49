"""What `vrml info` and `vrml trace` print about a simulation."""
