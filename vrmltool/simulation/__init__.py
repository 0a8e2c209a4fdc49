"""The clock, event cascades, sensors, interpolators, bindable stacks and scripted input."""
