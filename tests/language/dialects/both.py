"""A world beside its upgrade: the two have to behave alike, and the upgrade has to be valid."""

import json

from tests.support import vrml, write_world


class Both:
    def __init__(self, folder, text, *, left=None):
        """`left` is part of the reason for which the upgrade has to leave a fault, and so be invalid."""
        self.original, self.upgraded = write_world(folder / "a.wrl", text), folder / "b.wrl"
        self.upgrade = vrml("upgrade", self.original, "-o", self.upgraded)
        self.text = self.upgraded.read_text()
        found = json.loads(vrml("validate", self.upgraded, "--format", "json").stdout)["diagnostics"]
        if left:
            assert "not-repaired" in self.upgrade.stderr and left in self.upgrade.stderr, self.upgrade.stderr
        else:
            assert [finding["message"] for finding in found if finding["severity"] == "error"] == [], self.text
        assert vrml("upgrade", self.upgraded).stdout.split() == self.text.split()

    def _same(self, command, *options):
        before, after = (vrml(command, path, "--format", "json", *options) for path in (self.original, self.upgraded))
        assert "script-error" not in before.stderr + after.stderr, before.stderr + after.stderr
        return [[json.loads(line) for line in result.stdout.splitlines()] for result in (before, after)]

    def measures(self, *names):
        before, after = ([records[0][name] for name in names] for records in self._same("info"))
        assert before == after
        return after

    def value(self, name, *options, time=1):
        before, after = self._same("trace", "--watch", name, "--time", time, *options)
        assert before == after
        return after[0]["values"][name]
