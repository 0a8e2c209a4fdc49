"""Cases for Scripts and blaxxun Contact's additions to them, as data that any player of ours can be tested with.

`CASES` maps a name to the text of a world and the lines that it prints in its first half second, with no input, in a
picture of 400 by 300. The lines follow from the standard, Contact's release notes or arithmetic, and depend on no
clock. Each `print` has one string, and numbers are rounded by the script.
"""

SIZE = (400, 300)
SECONDS = 0.5

HELPERS = """
  function round(x) { return Math.round(x * 100) / 100 + 0; }
  function vector(v) { return round(v[0]) + ' ' + round(v[1]) + ' ' + round(v[2]); }
  function ahead(rotation) { return vector(rotation.multVec(new SFVec3f(0, 0, -1))); }"""
# This counts the steps, a tenth of a second apart, so that the events of one take effect before the next.
# The first tick is passed over, because X_ITE sends it while the world is still loading.
STEPS = """
DEF Clock TimeSensor { loop TRUE }
DEF Steps Script {
  eventIn SFTime tick  field SFTime start 0  field SFInt32 done 0  eventOut SFInt32 step
  url "javascript: function tick(now) {
    if (start == 0) start = now;
    else if (done < 3 && now - start >= done / 10) step = ++done;
  }"
}
ROUTE Clock.time TO Steps.tick
ROUTE Steps.step TO S.step
"""


def world(*steps, scene="", interface="", functions=""):
    """A world whose Script runs each of up to three pieces of code, at least a frame after the one before."""
    code = "\n".join(f"    if (number == {number}) {{ {step} }}" for number, step in enumerate(steps, 1))
    return f"""#VRML V2.0 utf8
{scene}
DEF S Script {{
  directOutput TRUE  eventIn SFInt32 step  {interface}
  url "vrmlscript: {HELPERS}
  {functions}
  function step(number, now) {{
{code}
  }}"
}}{STEPS}"""


# The Viewpoint is at 1 2 3 in a frame that is turned a quarter to the left and moved by 10 0 0.
TURNED = """Transform { translation 10 0 0  rotation 0 1 0 1.5707963  children DEF First Viewpoint { position 1 2 3 } }
DEF Second Viewpoint { position 4 5 6  description "second" }
NavigationInfo { type "NONE" }"""
STILL = 'NavigationInfo { type "NONE" }  DEF Eye Viewpoint { position 1 2 3 }'
TARGETS = """PROTO Crate [ exposedField SFString label "" ] { Group { children Shape { geometry Box { } } } }
DEF Near Transform { translation 0 0 -5  scale 2 2 2  children Shape { geometry Box { } } }
Transform { translation 20 0 0  children Crate { label "tea" } }
DEF Far Transform { translation 0 0 -20  children Shape { geometry Box { } } }"""
ALONG_Z = "new SFVec3f(0.5, 0.25, 0), new SFVec3f(0.5, 0.25, -100)"

CASES = {
    "the viewer's place is in world coordinates": (
        world("print(vector(Browser.viewpointPosition)); print(ahead(Browser.viewpointOrientation));", scene=TURNED),
        ["13 2 -1", "-1 0 0"],
    ),
    "the viewer's place is known in initialize": (
        world(scene=STILL, functions="function initialize() { print(vector(Browser.viewpointPosition)); }"),
        ["1 2 3"],
    ),
    "getViewpointByValue fills its arguments": (
        world(
            """var p = new SFVec3f(), r = new SFRotation(); Browser.getViewpointByValue(p, r, 1);
            print(vector(p)); print(ahead(r));""",
            scene=TURNED,
        ),
        ["13 2 -1", "-1 0 0"],
    ),
    "setViewpointByValue moves the viewer": (
        world(
            "Browser.setViewpointByValue(new SFVec3f(7, 8, 9), new SFRotation(0, 1, 0, Math.PI / 2), 0);",
            "print(vector(Browser.viewpointPosition)); print(ahead(Browser.viewpointOrientation));",
            scene=STILL,
        ),
        ["7 8 9", "-1 0 0"],
    ),
    "setViewpointByValue moves relative to the viewer in mode 4": (
        world(
            "Browser.setViewpointByValue(new SFVec3f(0, 0, -2), new SFRotation(0, 1, 0, Math.PI / 2), 4);",
            "print(vector(Browser.viewpointPosition)); print(ahead(Browser.viewpointOrientation));",
            scene=TURNED,
        ),
        ["11 2 -1", "0 0 1"],
    ),
    "boundViewpoint follows the stack": (
        world(
            "print(Browser.boundViewpoint.getName() + ' ' + Browser.viewpoints.length); second.set_bind = true;",
            "print(Browser.boundViewpoint.description + ' over ' + Browser.boundViewpointStack[0].getName());",
            scene=TURNED,
            interface="field SFNode second USE Second",
        ),
        ["First 2", "second over First"],
    ),
    "a position given to boundViewpoint is where the viewer goes": (
        world(
            "Browser.setViewpointByValue(new SFVec3f(50, 0, 0), new SFRotation(0, 1, 0, 0), 0);",
            "Browser.boundViewpoint.position = new SFVec3f(4, 4, 4);",
            "print(vector(Browser.viewpointPosition));",
            scene=STILL,
        ),
        ["4 4 4"],
    ),
    "the other bound nodes": (
        world(
            """print(round(Browser.boundNavigationInfo.speed) + ' ' + round(Browser.boundFog.visibilityRange));
            print(vector(Browser.boundBackground.skyColor[0]));""",
            scene="NavigationInfo { speed 3 }  Fog { visibilityRange 40 }  Background { skyColor 0 0.5 1 }",
        ),
        ["3 40", "0 0.5 1"],
    ),
    "the window": (
        world(
            """print(Browser.windowSize[0] + ' ' + Browser.windowSize.y + ' ' + round(Browser.windowAspect));
            print(Browser.getWindowSizeX() + ' ' + Browser.getWindowSizeY() + ' '
              + round(Browser.getWindowAspect()));"""
        ),
        ["400 300 1.33", "400 300 1.33"],
    ),
    "the world started a moment ago": (
        world(
            "",
            """var age = Browser.getTime() - Browser.getWorldStartTime();
            print('' + (age > 0 && age < 60)); print('' + (Math.abs(Browser.getCurrentTime() - now) < 60));""",
        ),
        ["true", "true"],
    ),
    "getCap reports hardware with alpha blending": (
        world("print((Browser.getCap(2) > 0) + ' ' + (Browser.getCap(6) > 0) + ' ' + (Browser.getCap(8) >= 256));"),
        ["true true true"],
    ),
    "settings start as the NavigationInfo has them": (
        world(
            """print(Browser.getNavigationMode() + ' ' + Browser.getHeadLight() + ' ' + Browser.getVisibilityLimit());
            print(round(Browser.getCollisionDistance()) + ' ' + round(Browser.getAvatarHeight()) + ' '
              + round(Browser.getStepOverSize()));""",
            scene='NavigationInfo { type "FLY"  headlight FALSE  visibilityLimit 80  avatarSize [0.5 2 0.4] }',
        ),
        ["FLY false 80", "0.5 2 0.4"],
    ),
    "settings keep what they are given": (
        world(
            """Browser.setNavigationMode('EXAMINE'); Browser.setGravity(false); Browser.setCollisionDetection(false);
            Browser.setHeadlight(false); Browser.setViewpointAnimation(false); Browser.setSoundEnabled(false);
            Browser.setAvatarHeight(3); Browser.setCollisionDistance(0.75); Browser.setVisibilityLimit(60);
            print(Browser.getNavigationMode() + ' ' + Browser.getGravity());""",
            """print(Browser.getNavigationMode() + ' ' + Browser.getGravity() + ' ' + Browser.getCollisionDetection());
            print(Browser.getHeadLight() + ' ' + Browser.getViewpointAnimation() + ' ' + Browser.getSoundEnabled());
            print(Browser.getAvatarHeight() + ' ' + Browser.getCollisionDistance() + ' '
              + Browser.getVisibilityLimit());""",
            scene="NavigationInfo { }",
        ),
        ["EXAMINE false", "EXAMINE false false", "false false false", "3 0.75 60"],
    ),
    "methods without an effect can be called": (
        world(
            """Browser.setUnloadMode(100, 0.05); Browser.setBspMode(2); Browser.setBspLoadingMode(2);
            Browser.setRenderMode('Gouraud'); Browser.setWalkSpeed(2); Browser.prefetch(new MFNode());
            Browser.showMyAvatar(false); Browser.set_showMyAvatar = false; Browser.followDolly = new SFVec3f(0, 1, 2);
            print(Browser.isKeyPressed(65) + ' ' + vector(Browser.followDolly));"""
        ),
        ["false 0 1 2"],
    ),
    "the visitor's avatar": (
        world(
            "print(Browser.myAvatarName); Browser.set_myAvatarURL = 'robot.wrl'; Browser.set_myAvatarGesture = 7;",
            "print(Browser.myAvatarURL + ' ' + Browser.myAvatarGesture);",
        ),
        ["visitor", "robot.wrl 7"],
    ),
    "a route from the viewer's position": (
        world(
            "Browser.addRoute(Browser, 'viewpointPosition', follower, 'set_translation');",
            "eye.position = new SFVec3f(6, 5, 4);",
            "print(vector(follower.translation));",
            scene=STILL + "  DEF Follower Transform { }",
            interface="field SFNode follower USE Follower  field SFNode eye USE Eye",
        ),
        ["6 5 4"],
    ),
    "a deleted route from the Browser sends no more": (
        world(
            """Browser.addRoute(Browser, 'viewpointOrientation', follower, 'set_rotation');
            eye.orientation = new SFRotation(0, 1, 0, Math.PI / 2);""",
            """Browser.deleteRoute(Browser, 'viewpointOrientation', follower, 'set_rotation');
            eye.orientation = new SFRotation(0, 1, 0, Math.PI);""",
            "print(ahead(follower.rotation));",
            scene=STILL + "  DEF Follower Transform { }",
            interface="field SFNode follower USE Follower  field SFNode eye USE Eye",
        ),
        ["-1 0 0"],
    ),
    "a route from windowAspect sends it once": (
        world(
            "Browser.addRoute(Browser, 'windowAspect', Browser.getScript(), 'aspect');",
            interface="eventIn SFFloat aspect",
            functions="function aspect(value) { print('' + round(value)); }",
        ),
        ["1.33"],
    ),
    "a route from time_changed sends at every frame": (
        world(
            "Browser.addRoute(Browser, 'time_changed', Browser.getScript(), 'frame');",
            interface="eventIn SFTime frame  field SFInt32 frames 0",
            functions="function frame() { if (++frames == 3) print('three frames'); }",
        ),
        ["three frames"],
    ),
    "a route from the avatar's gesture": (
        world(
            "Browser.addRoute(Browser, 'myAvatarGesture_changed', Browser.getScript(), 'gesture');",
            "Browser.set_myAvatarGesture = 3;",
            interface="eventIn SFInt32 gesture",
            functions="function gesture(number) { if (number) print('gesture ' + number); }",
        ),
        ["gesture 3"],
    ),
    "raw input can be asked for": (
        world(
            """Browser.eventMask = Browser.eventMask | 48;
            Browser.addRoute(Browser, 'event_changed', Browser.getScript(), 'onEvent');""",
            "print('' + (Browser.eventMask & 48));",
            interface="eventIn SFNode onEvent",
        ),
        ["48"],
    ),
    "computeRayHit finds the nearest surface": (
        world(
            f"""var hit = Browser.computeRayHit({ALONG_Z});
            print(vector(hit.hitPoint)); print(vector(hit.hitNormal)); print(vector(hit.hitPointLocal.multiply(2)));
            print(vector(hit.hitMatrix.multVecMatrix(new SFVec3f(1, 1, 1))));""",
            scene=TARGETS,
        ),
        ["0.5 0.25 -3", "0 0 1", "0.5 0.25 2", "2 2 -3"],
    ),
    "computeRayHit gives null for a miss, and for a ray that ends too soon": (
        world(
            """print('' + (Browser.computeRayHit(new SFVec3f(9, 9, 0), new SFVec3f(9, 9, -100)) == null));
            print('' + (Browser.computeRayHit(new SFVec3f(0, 0, 0), new SFVec3f(0, 0, -2)) == null));""",
            scene=TARGETS,
        ),
        ["true", "true"],
    ),
    "computeRayHit searches only the node that it is given": (
        world(
            f"print(vector(Browser.computeRayHit({ALONG_Z}, far).hitPoint));",
            scene=TARGETS,
            interface="field SFNode far USE Far",
        ),
        ["0.5 0.25 -19"],
    ),
    "a hit's path leads from the root, through PROTO instances, to the geometry": (
        world(
            """var path = Browser.computeRayHit(new SFVec3f(20, 9, 0), new SFVec3f(20, -9, 0)).hitPath;
            print(path[0].children[0].getName() + ' ' + path[path.length - 1].getType());
            for (i = 0; i < path.length; i++) if (path[i].getType() == 'Crate') print(path[i].label);""",
            scene=TARGETS,
        ),
        ["Near Box", "tea"],
    ),
    "getWorld gives the root": (
        world("print(Browser.getWorld().children[2].getName());", scene=TARGETS),
        ["Far"],
    ),
    "a node tells of itself": (
        world(
            """print(near.getName() + ' ' + near.getType() + ' ' + vector(near.getEventOut('translation_changed')));
            print(near.hasEventIn('set_scale') + ' ' + near.hasEventIn('nothing') + ' '
              + near.hasEventOut('scale_changed') + ' ' + near.hasEventOut('addChildren'));
            var box = near.getBBox(); print(vector(box[0]) + ', ' + vector(box[1]));""",
            scene=TARGETS,
            interface="field SFNode near USE Near",
        ),
        ["Near Transform 0 0 -5", "true false true false", "-2 -2 -7, 2 2 -3"],
    ),
    "a copy of a node has its own fields and the same children": (
        world(
            "twin = near.copy(); twin.translation = new SFVec3f(1, 1, 1);",
            """print(vector(twin.translation) + ', ' + vector(twin.scale) + ', ' + vector(near.translation));
            print('' + (twin.children[0] == near.children[0]));""",
            scene=TARGETS,
            interface="field SFNode near USE Near  field SFNode twin NULL",
        ),
        ["1 1 1, 2 2 2, 0 0 -5", "true"],
    ),
    "getMatrix and setMatrix": (
        world(
            "print(vector(near.getMatrix().multVecMatrix(new SFVec3f(1, 0, 0)))); far.setMatrix(near.getMatrix());",
            "print(vector(far.translation) + ', ' + vector(far.scale));",
            scene=TARGETS,
            interface="field SFNode near USE Near  field SFNode far USE Far",
        ),
        ["2 0 -5", "0 0 -5, 2 2 2"],
    ),
    "a matrix is also a list of 16 numbers": (
        world(
            """var m = new VrmlMatrix(); m.setTransform(new SFVec3f(4, 5, 6)); m[0] = 2; m[14] = 7;
            print(m[12] + ' ' + m[3][1] + ' ' + 3 * m[0]); print(vector(m.multVecMatrix(new SFVec3f(1, 0, 0))));"""
        ),
        ["4 5 6", "6 5 7"],
    ),
    # The second bone is inside the first, which is moved by 10 0 0 and turned a quarter about Z.
    "setByVertexTransform moves each bone's vertices": (
        world(
            "skin.point.setByVertexTransform(rest, bones, shifts, turns);",
            "for (i = 0; i < skin.point.length; i++) print(vector(skin.point[i]));",
            interface="""field SFNode skin Coordinate { point [0 0 0, 0 0 0, 9 9 9] }
            field MFVec3f rest [1 0 0, 1 0 0, 1 0 0]  field MFInt32 bones [0 0 1, 1 1 2]
            field MFVec3f shifts [10 0 0, 2 0 0]  field MFRotation turns [0 0 1 1.5707963, 0 0 1 0]""",
        ),
        ["10 1 0", "10 3 0", "9 9 9"],
    ),
    "Math has noise and Gaussian numbers within 1 of 0": (
        world(
            """var most = 0;
            for (i = 0; i < 200; i++)
              most = Math.max(most, Math.abs(Math.randomGaussian()), Math.abs(Math.noise(i / 7)));
            print((most > 0 && most <= 1) + ' ' + (Math.noise(0.3) == Math.noise(0.3)) + ' ' + round(Math.tanh(1)));"""
        ),
        ["true true 0.76"],
    ),
    "a PROTO's Script hears the eventIns that follow a USE of itself": (
        world(
            "ear.hear = 7;",
            scene="""PROTO Ear [ eventIn SFInt32 hear ] {
              DEF Me Script {
                field SFNode self USE Me  eventIn SFInt32 hear IS hear
                url "javascript: function hear(number) { print('heard ' + number); }"
              }
            }
            DEF Ear Ear { }""",
            interface="field SFNode ear USE Ear",
        ),
        ["heard 7"],
    ),
    "a Viewpoint after the first node of a PROTO can be bound": (
        world(
            "lift.enter = true;",
            "print('bound ' + lift.inside);",
            scene=STILL
            + """ PROTO Lift [ eventIn SFBool enter  eventOut SFBool inside ] {
              Group { }  Viewpoint { set_bind IS enter  isBound IS inside }
            }
            DEF Lift Lift { }""",
            interface="field SFNode lift USE Lift",
        ),
        ["bound true"],
    ),
    "children that were just added can be read": (
        world(
            """holder.addChildren = Browser.createVrmlFromString('Sound { intensity 0.5 }');
            holder.addChildren = Browser.createVrmlFromString('Sound { intensity 0.25 }');
            print(holder.children.length + ' ' + holder.children[1].intensity);""",
            "print('' + holder.children.length);",
            scene="DEF Holder Group { }",
            interface="field SFNode holder USE Holder",
        ),
        ["2 0.25", "2"],
    ),
    "VRMLScript reads a variable that was never assigned": (
        world("if (!never) print('no value'); print('went on');"),
        ["no value", "went on"],
    ),
    "a javascript: program that uses Contact's Browser is VRMLScript": (
        world("Browser.getCap(2); if (!never) print('no value');").replace("vrmlscript:", "javascript:"),
        ["no value"],
    ),
    "VRMLScript assigns a plain field": (
        world(
            "style.size = 3;",
            "print('' + style.size);",
            scene='Shape { geometry Text { string "a"  fontStyle DEF Style FontStyle { } } }',
            interface="field SFNode style USE Style",
        ),
        ["3"],
    ),
    "values keep their form in a field and on a route": (
        world(
            """spots[0].y = 1; sent = spots; picture.image = new SFImage(1, 1, 3, new MFInt32(255));
            print(tenths[0] + ' ' + words[1] + ' ' + turn.angle);""",
            "print(points.point.length + ' ' + points.point[0] + ' ' + picture.image.array[0]);",
            scene="""Shape { geometry PointSet { coord DEF Points Coordinate { } }
              appearance Appearance { texture DEF Picture PixelTexture { } } }""",
            interface="""field MFVec3f spots []  eventOut MFVec3f sent  field SFNode points USE Points
              field SFNode picture USE Picture  field MFFloat tenths 0.1  field MFString words [ "a" "b" ]
              field SFRotation turn 0 1 0 4""",
        )
        + "ROUTE S.sent TO Points.point",
        ["0.1 b 4", "1 0 1 0 255"],
    ),
    "a loop is broken, and eventsProcessed follows the events": (
        world(
            "out = 1;",
            interface="eventOut SFInt32 out  eventIn SFInt32 back  field SFInt32 got 0",
            functions="""function back(n) { print('back ' + n); got++; out = n + 1; }
              function eventsProcessed() { if (got) print('processed ' + got); got = 0; }""",
        )
        + "ROUTE S.out TO S.back",
        ["back 1", "processed 1"],
    ),
    "each event that is sent straight to a node arrives": (
        world(
            """holder.addChildren = Browser.createVrmlFromString('Group { }');
            holder.addChildren = Browser.createVrmlFromString('Transform { }');""",
            "print(holder.children[0].getType() + ' ' + holder.children[1].getType());",
            scene="DEF Holder Group { }",
            interface="field SFNode holder USE Holder",
        ),
        ["Group Transform"],
    ),
    "a route that initialize adds takes its events, until it is deleted": (
        world(
            "print('' + lamp.intensity); Browser.deleteRoute(Browser.getScript(), 'level', lamp, 'intensity');",
            "level = 0.75;",
            "print('' + lamp.intensity);",
            scene="DEF Lamp PointLight { }",
            interface="field SFNode lamp USE Lamp  eventOut SFFloat level",
            functions="""function initialize() {
              Browser.addRoute(Browser.getScript(), 'level', lamp, 'intensity'); level = 0.5; }""",
        ),
        ["0.5", "0.5"],
    ),
    "a Script in a PROTO that a script makes is started": (
        world(
            "holder.children = Browser.createVrmlFromString('Echo { word 7 }');",
            scene="""DEF Holder Group { }  PROTO Echo [ field SFInt32 word 0 ] {
              Script { field SFInt32 word IS word  url "javascript: function initialize() { print('' + word); }" } }""",
            interface="field SFNode holder USE Holder",
        ),
        ["7"],
    ),
    "a list in a Script's field is up to date for whoever reads it in the same cascade": (
        world(
            "store.put = 3;",
            scene="""DEF Store Script {
              field MFFloat list [ 0 0 ]  eventIn SFFloat put  eventIn SFFloat again
              eventOut SFFloat first  eventOut SFFloat second
              url "javascript: function put(value) { list[0] = value; first = value + 1; }
                function again(value) { print('' + Browser.getScript().list[0]); list[1] = second = value; }" }
            DEF Reader Script { field SFNode store USE Store  eventIn SFFloat look
              url "javascript: function look() { print(store.list[0] + ' ' + store.list[1]); }" }
            ROUTE Store.first TO Store.again  ROUTE Store.second TO Reader.look""",
            interface="field SFNode store USE Store",
        ),
        ["3", "3 4"],
    ),
    "a list and the node that it was given to change apart": (
        world(
            """list[0] = new SFVec3f(1, 0, 0); a.point = list;
            list[0] = new SFVec3f(2, 0, 0); b.point = list; list[0].y = 3;
            var old = c.point; c.point = a.point; old[0].x = 9;""",
            "print([a.point, b.point, c.point, Browser.getScript().list].join());",
            scene="".join(map("Shape {{geometry PointSet {{coord DEF {} Coordinate {{point 0 0 0}}}}}}".format, "ABC")),
            interface="field MFVec3f list 0 0 0  field SFNode a USE A  field SFNode b USE B  field SFNode c USE C",
        ),
        ["[1 0 0],[2 0 0],[1 0 0],[2 3 0]"],
    ),
    "a recursion without end is an exception": (
        world("try { down(); } catch (error) { print('caught'); }", functions="function down() { down(); }"),
        ["caught"],
    ),
    "a script has nothing of a web page": (
        world("print([typeof document, typeof fetch, typeof location, typeof packing].join(' '));"),
        ["undefined undefined undefined undefined"],
    ),
}
