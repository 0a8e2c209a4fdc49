"""The clock, event cascades, sensors, interpolators, bindable stacks and scripted input."""

from vrmltool.simulation.options import Click, Drag, Hover, RunOptions, Send, Waypoint
from vrmltool.simulation.scripts import Browser, EngineFactory, ScriptEngine

__all__ = ["Browser", "Click", "Drag", "EngineFactory", "Hover", "RunOptions", "ScriptEngine", "Send", "Waypoint"]
