"""A world in time: `simulation` runs its events, `scripting` its Scripts, and `room` orders its visitors' messages."""
