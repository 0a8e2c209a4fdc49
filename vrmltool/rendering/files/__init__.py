"""Pictures to files: stills, numbered frames, animations and contact sheets."""
