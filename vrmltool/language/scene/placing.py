"""Reporting nodes that stand in fields which do not accept their type."""

from vrmltool.common.diagnostics import Place, Sink, quoted
from vrmltool.common.diagnostics.catalogue.scene import MISPLACED_NODE
from vrmltool.common.source import Source
from vrmltool.language.scene.node import Node
from vrmltool.language.schema import CHILD, VRML97, Access, FieldSpec
from vrmltool.language.schema.fields import MFNode, declare
from vrmltool.language.schema.vrml97 import GEOMETRY

ROOTS = declare(Access.FIELD, MFNode, "the root", accepts=CHILD)


def report_misplaced(node: Node, spec: FieldSpec, place: Place[Source], sink: Sink, route: str = "") -> None:
    """Report that `node` cannot stand in the field `spec`. `route` ends the message, and says how it got there."""
    kind = node.kind
    where = "at the root" if spec is ROOTS else f"in {quoted(spec.name)}"
    proper_fields = []
    for owner in VRML97.values():
        for name in owner.node_fields:
            accepts = owner.fields[name].accepts
            if accepts != CHILD and kind.fits(accepts):
                proper_fields.append(f"{owner.name}.{name}")
    hint = f"that field takes {spec.accepts} nodes"
    if proper_fields:
        hint = f"it belongs in {' or '.join(proper_fields[:2])}"
    # A named node that stands among children only for a later USE draws nothing, so nothing is lost.
    lost = not (node.name and spec.accepts == CHILD and kind.role != GEOMETRY)
    sink.report(MISPLACED_NODE, place, f"{quoted(kind.name)} cannot stand {where}{route}", hint=hint, lost=lost)


def check_passed_nodes(instance: Node, sink: Sink) -> None:
    """Report the nodes that IS passes to a field which does not accept them. A PROTO's own fields accept any."""
    if instance.inner is None:
        return
    for scope in instance.inner.scopes():
        for _, holder, field in scope.passed_values:
            spec = holder.kind.fields[field]
            if not spec.accepts or not holder[field]:
                continue
            nodes = holder[field] if spec.type.many else [holder[field]]
            for node in nodes:
                if not node.kind.fits(spec.accepts):
                    report_misplaced(node, spec, holder.place(field), sink, ", where IS puts it")
                    break
