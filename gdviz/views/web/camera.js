// The camera of every surface. Only the user moves it, by pointer or by key, and the scene remembers where it is.
import { clamp } from "./dom.js";

const DISTANCE = 2.25; // of the stored eye, when the surface just fits its pane
const ELEVATIONS = [0.02, Math.PI / 2 - 0.02]; // straight down, "up" would have no direction
const ZOOMS = [0.5, 6];

export class Camera {
  constructor(player) {
    Object.assign(this, { player, angles: null, turning: false });
  }

  get setting() {
    if (!this.angles) return null;
    const { azimuth, elevation, zoom } = this.angles;
    const eye = [Math.cos(azimuth) * Math.cos(elevation), Math.sin(azimuth) * Math.cos(elevation), Math.sin(elevation)];
    return { eye: eye.map((part) => Number(((part * DISTANCE) / zoom).toFixed(4))) };
  }

  // Take the scene's camera, unless the user has a newer one. A scene without one leaves it as it is.
  adopt(setting) {
    if (!setting || this.turning || this.player.timers.camera) return;
    if (String(setting.eye) === String(this.setting?.eye)) return;
    const [x, y, z] = setting.eye.map((part, i) => part - setting.center[i]);
    this.place(Math.atan2(y, x), Math.atan2(z, Math.hypot(x, y)), DISTANCE / Math.hypot(x, y, z));
  }

  place(azimuth, elevation, zoom) {
    this.angles = { azimuth, elevation: clamp(elevation, ...ELEVATIONS), zoom: clamp(zoom, ...ZOOMS) };
  }

  orbit(turn, tilt, closer = 1) {
    const { azimuth, elevation, zoom } = this.angles ?? this.player.views.surface.panes[0]?.geometry.camera ?? {};
    if (azimuth === undefined) return;
    this.place(azimuth + turn, elevation + tilt, zoom * closer);
    if (!this.turning) this.save();
    this.player.update();
  }

  reset() {
    this.angles = null;
    this.save();
    this.player.update();
  }

  save() {
    this.player.sendSoon("camera", () => ({ camera: this.setting }));
  }
}
