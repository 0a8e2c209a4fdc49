import numpy as np

from vrmltool.language.schema import CHILD, VRML1, VRML97


def test_the_tables_hold_as_many_nodes_as_the_standards():
    assert (len(VRML1), len(VRML97)) == (36, 54)
    assert sum(kind.role == CHILD for kind in VRML97.values()) == 32  # the list in 4.6.5


def test_every_default_is_within_its_own_range_and_choices():
    for kind in (*VRML1.values(), *VRML97.values()):
        for spec in kind.fields.values():
            if spec.range and spec.holds_value:
                assert spec.range.holds(np.asarray(spec.default)).all(), (kind, spec.name)
            if spec.choices:
                assert {*([spec.default] if isinstance(spec.default, str) else spec.default)} <= {*spec.choices}


def test_events_go_by_all_the_names_of_4_7_and_4_10_2():
    transform, timer, faces = VRML97["Transform"], VRML97["TimeSensor"], VRML97["IndexedFaceSet"]
    assert transform.event_in("set_scale") is transform.event_out("scale_changed") is transform.event_in("scale")
    assert timer.event_out("fraction").name == "fraction_changed"
    assert faces.event_in("coordIndex").name == "set_coordIndex"
    assert not (transform.event_in("scale_changed") or transform.event_in("bboxSize") or timer.event_in("isActive"))
