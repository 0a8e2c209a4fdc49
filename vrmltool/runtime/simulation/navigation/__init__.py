"""The viewer and what depends on it: the binding stacks (4.6.10) and the environmental sensors (4.6.7.2)."""
