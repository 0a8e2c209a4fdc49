// X_ITE's drag sensors send their outputs as soon as they are pressed, so a mere click moves things. In VRML97 they send
// only when the pointer moves after that (6.15, 6.34, 6.44).

import { X3D } from "../x3d.js";
import { override } from "./override.js";

const OUTPUTS = ["trackPoint_changed", "translation_changed", "rotation_changed"];

for (const sensorType of [X3D.CylinderSensor, X3D.PlaneSensor, X3D.SphereSensor]) {
  override(sensorType.prototype, "set_active__", function (setActive, ...values) {
    // A field that is marked as having an event on its way takes a new value, which the release needs, and sends none.
    const quiet = [...this.getPredefinedFields()].filter((field) => OUTPUTS.includes(field.getName()) && !field.isTainted());
    for (const field of quiet) field.setTainted(true);
    setActive(...values);
    for (const field of quiet) field.setTainted(false);
  });
}
