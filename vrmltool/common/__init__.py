"""What every other folder uses: diagnostics, a file's text, maths, units, and the limits with their budget."""
