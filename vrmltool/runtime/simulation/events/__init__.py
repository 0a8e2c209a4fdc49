"""Event routing (4.10): the queue of a cascade, what each eventIn does, and the listener that a trace uses."""
