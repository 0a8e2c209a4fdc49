"""ECMAScript and Java behind the one interface that the simulation defines.

Each language runs in a child process (process.py) that speaks in one encoding of values (wire.py)
to one set of services (bridge.py).
"""
