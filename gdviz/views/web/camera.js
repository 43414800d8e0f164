// The surface's camera. Only the user moves it, by pointer or by key, and the scene remembers where it is.
import { clamp, mapValues } from "./dom.js";

export class Camera {
  constructor(player) {
    Object.assign(this, { player, view: player.views.surface });
  }

  get setting() {
    const { camera } = this.view;
    return camera && mapValues(camera, ({ x, y, z }) => [x, y, z].map((value) => Number(value.toFixed(4))));
  }

  // Take the scene's camera, unless the pointer has a newer one.
  adopt(setting) {
    if (!setting || this.view.held || this.player.timers.camera) return;
    if (JSON.stringify(setting) === JSON.stringify(this.setting)) return;
    this.place(mapValues(setting, ([x, y, z]) => ({ x, y, z })));
  }

  place(camera) {
    this.view.turnTo(camera);
    this.view.plotted = [];
  }

  save() {
    this.player.sendSoon("camera", () => ({ camera: this.setting }));
  }

  orbit(turn, tilt) {
    if (!this.view.is3d) return;
    const { eye, center, up } = this.view.geometry.layout.scene.camera;
    const [x, y, z] = [eye.x - center.x, eye.y - center.y, eye.z - center.z];
    const [radius, angle] = [Math.hypot(x, y, z), Math.atan2(y, x) + turn];
    const rise = clamp(Math.atan2(z, Math.hypot(x, y)) + tilt, -1.5, 1.5);
    const level = radius * Math.cos(rise);
    const offset = { x: level * Math.cos(angle), y: level * Math.sin(angle), z: radius * Math.sin(rise) };
    this.place({ eye: mapValues(offset, (length, axis) => center[axis] + length), center, up });
    this.save();
    this.player.update();
  }
}
