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
    proper_fields = [
        f"{owner.name}.{each.name}"
        for owner in VRML97.values()
        for each in owner.fields.values()
        if each.holds_nodes and each.accepts != CHILD and kind.fits(each.accepts)
    ]
    hint = (
        f"it belongs in {' or '.join(proper_fields[:2])}" if proper_fields else f"that field takes {spec.accepts} nodes"
    )
    # A named node that stands among children only for a later USE draws nothing, so nothing is lost.
    lost = not (node.name and spec.accepts == CHILD and kind.role != GEOMETRY)
    sink.report(MISPLACED_NODE, place, f"{quoted(kind.name)} cannot stand {where}{route}", hint=hint, lost=lost)


def check_passed_nodes(instance: Node, sink: Sink) -> None:
    """Report the nodes that IS passes to a field which does not accept them. A PROTO's own fields accept any."""
    for scope in instance.inner.scopes() if instance.inner else ():
        for _, holder, field in scope.passed_values:
            spec = holder.kind.fields[field]
            if spec.accepts and (value := holder[field]):
                nodes = value if spec.type.many else [value]
                if misplaced := next((each for each in nodes if not each.kind.fits(spec.accepts)), None):
                    report_misplaced(misplaced, spec, holder.place(field), sink, ", where IS puts it")
