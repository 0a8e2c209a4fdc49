from graphlib import TopologicalSorter

import grimp


def test_no_modules_import_each_other_in_a_circle():
    """grimp, on which import-linter is built, also sees late imports and those under TYPE_CHECKING."""
    graph = grimp.build_graph("vrmltool", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    order = list(TopologicalSorter(imports).static_order())  # This raises CycleError, which names the circle.
    assert order.index("vrmltool.common.limits") < order.index("vrmltool.cli.options")
