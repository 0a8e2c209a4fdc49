"""Carries out a plan with OpenGL 3.3. Only context.py and platforms.py may be imported on a machine that lacks it."""
