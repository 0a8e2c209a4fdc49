"""Takes away what `--cut` names. The meshes themselves are cut, so framing, glass and edges need not know of it."""

from vrmltool.model.snapshot.cuts.regions import Cut, parse_cut

__all__ = ["Cut", "parse_cut"]
