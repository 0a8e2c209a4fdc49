"""ECMAScript (annex C) on QuickJS."""
