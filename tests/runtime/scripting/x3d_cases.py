"""Cases for X3D's scripting interface, in the form of contact_cases.py. They run offline and on a page."""

from tests.runtime.scripting import contact_cases


def world(*steps, **parts):
    return contact_cases.world(*steps, **parts).replace("vrmlscript:", "ecmascript:")


CHOICE = "field SFNode choices DEF Choices Switch { choice [ DEF A Group { } DEF B Group { } ] }"

CASES = {
    "a scene finds nodes by name and routes them": (
        world(
            """scene = Browser.currentScene; a = scene.getNamedNode('A'); b = scene.getNamedNode('B');
            print(a.getNodeName() + ' ' + a.getNodeTypeName() + ' ' + a.equals(b) + ' ' + a.equals(a));
            try { scene.getNamedNode('C'); } catch (error) { print(error.message); }
            route = scene.addRoute(a, 'translation', b, 'translation');""",
            "a.translation = new SFVec3d(1, 2, 3);",
            "print(vector(b.translation)); print(route.sourceField); scene.deleteRoute(route);",
            scene="DEF A Transform { } DEF B Transform { }",
        ),
        ["A Transform false true", "no node is named 'C'", "1 2 3", "translation"],
    ),
    "a scene makes nodes and takes them as roots": (
        world(
            """scene = Browser.currentScene; before = scene.rootNodes.length;
            var shape = scene.createNode('Shape'), box = scene.createNode('Box');
            box.size = new SFVec3f(1, 2, 3); shape.geometry = box; scene.addRootNode(shape);
            crate = scene.createProto('Crate'); print(crate.label);""",
            """var roots = scene.rootNodes; print('' + (roots.length - before));
            print(vector(roots[roots.length - 1].geometry.size)); roots.push(crate);""",
            "print('' + (scene.rootNodes.length - before));",
            scene='PROTO Crate [ exposedField SFString label "tea" ] { Group { } }',
        ),
        ["tea", "1", "1 2 3", "2"],
    ),
    "X3D's names of fields, and scenes from text": (
        world(
            """var made = Browser.createX3DFromString('DEF C Group { children DEF D Group { } }');
            print(made.getNamedNode('D').getNodeName() + choices.children[1].getNodeName());
            choices.children[2] = made.rootNodes[0];
            Browser.description = 'hall'; Browser.setBrowserOption('Shading', 'FLAT');
            print(Browser.description + ' ' + Browser.getBrowserOption('Shading') + ' ' + Browser.currentSpeed);""",
            "print(choices.choice[2].getNodeName()); choices.set_children = new MFNode();",
            "print('' + choices.choice.length);",
            interface=CHOICE,
        ),
        ["DB", "hall FLAT 1", "C", "0"],
    ),
    "a scene from XML": (
        world(
            """var xml = '<X3D profile=`Full` version=`3.3`><Scene><Switch><Group DEF=`G`/></Switch></Scene></X3D>';
            print(Browser.createX3DFromString(xml.replace(/`/g, '\\\\x27')).rootNodes[0].children[0].getNodeName());"""
        ),
        ["G"],
    ),
    "X3D's field objects": (
        world(
            """print(new SFVec4f(1, 2, 3, 4).add(new SFVec4d(1, 1, 1, 1)) + ', ' + new MFBool(true, false));
            var m = new SFMatrix4f(); m.setTransform(new SFVec3f(1, 2, 3));
            print(m.multRight(m).inverse()[13] + ' ' + (m[0] === 1) + ' ' + m.equals(new SFMatrix4d(m)));
            var flat = new SFMatrix3f(); flat.setTransform(new SFVec2f(5, 0), Math.PI / 2);
            var moved = flat.multVecMatrix(new SFVec2f(1, 0)); print(round(moved.x) + ' ' + moved.y + ' ' + flat[6]);
            var turn = new SFVec3f(); flat.getTransform(moved, turn); print(moved + ', ' + vector(turn));
            wide = new SFColorRGBA(1, 0, 0, 1); wide.a = 0.5; print(wide + ' ' + wide.r);
            print('' + (X3DConstants.inputOnly != X3DConstants.outputOnly));""",
            interface="field MFFloat wide [ ]",
        ),
        ["2 3 4 5, [1, 0]", "-4 true true", "5 1 5", "5 0, 0 1 1.57", "[1, 0, 0, 0.5] 1", "true"],
    ),
    "a program that tests for X3D's names, or declares them, is left to itself": (
        world(
            """var scene = Browser.currentScene; print(scene ? 'X3D' : 'VRML97');
            print(typeof X3DConstants + ' ' + typeof choices.getNodeName + ' ' + new SFVec4f().own);
            if (choices.children) print('a group'); else print('no group');""",
            interface=CHOICE,
            functions="function SFVec4f() { this.own = 7; }",
        ),
        ["VRML97", "undefined undefined 7", "no group"],
    ),
}
