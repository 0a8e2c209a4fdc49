"""Formatting diagnostics as text, JSON, GitHub annotations, SARIF and GitLab's Code Quality.

It takes Diagnostics and gives strings, and writes nothing itself. A world's text is escaped for each format, so that it
cannot drive a terminal, start a workflow command or become a link.
"""
