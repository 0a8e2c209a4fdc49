"""Runs ECMAScript (annex C) on QuickJS. The annex's objects are written in JavaScript, in js/."""
