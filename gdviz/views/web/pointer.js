// What the pointer does in the views: turn the camera, set the start, and move the line or the points.
import { clamp } from "./dom.js";

const CLICK_PIXELS = 5;
const GRAB_PIXELS = 16;
const RADIANS_PER_PIXEL = 0.008;
const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

// Calls `press` when the main button or a first finger goes down on a pane. It may return {move, release}.
function onPress(view, press) {
  const down = (first) => {
    const pane = view.panes.find(({ node }) => node.contains(first.target));
    const handlers = pane && first.button === 0 && first.isPrimary && !first.ctrlKey && press(pane, first);
    if (!handlers) return;
    const following = new AbortController();
    const options = { signal: following.signal, capture: true };
    let dragged = false;
    const move = (event) => {
      if (event.pointerId !== first.pointerId) return;
      dragged ||= distance(pane.pixelOf(event), pane.pixelOf(first)) > CLICK_PIXELS;
      if (dragged) handlers.move?.(event);
    };
    const release = (event) => {
      if (event.pointerId !== first.pointerId) return;
      following.abort();
      handlers.release(event, dragged, event.type === "pointercancel");
    };
    window.addEventListener("pointermove", move, options);
    for (const type of ["pointerup", "pointercancel"]) window.addEventListener(type, release, options);
  };
  view.node.addEventListener("pointerdown", down, true);
}

// A drag turns a surface. A click starts the run there, on any pane that shows the live run's problem.
function turnOrStart(player, pane, first) {
  const { camera } = player;
  let last = first;
  return {
    move(event) {
      if (!pane.is3d) return;
      camera.turning = true;
      const [across, down] = [event.clientX - last.clientX, event.clientY - last.clientY];
      camera.orbit(-across * RADIANS_PER_PIXEL, down * RADIANS_PER_PIXEL);
      last = event;
    },
    release(_, dragged, cancelled) {
      if (camera.turning) camera.save();
      camera.turning = false;
      player.update();
      const clicked = !dragged && !cancelled && player.online && pane.picture.setsStart;
      const place = clicked && pane.placeOf(first);
      if (place) player.send({ do: "place", x: place[0], y: place[1] });
    },
  };
}

// The two places where the line can be held.
export function lineHandles(scene, marks) {
  const line = marks.findLast((mark) => mark.live && mark.x.length === 2 && mark.kind === "line");
  const [low, high] = scene.parts.data.layout.yaxis.range;
  const along = (values, share) => values[0] + share * (values[1] - values[0]);
  const margin = (high - low) * 0.03;
  return [0.15, 0.85].map((share) => [along(line.x, share), clamp(along(line.y, share), low + margin, high - margin)]);
}

const anywhere = (pane, event) => pane.geometry.unproject(...pane.pixelOf(event));

function dragLine(player, pane, first) {
  const [handles, [x]] = [structuredClone(player.handles), anywhere(pane, first)];
  const held = Math.abs(x - handles[0][0]) < Math.abs(x - handles[1][0]) ? 0 : 1;
  let merge = false;
  const send = () => {
    player.send({ do: "place_line", x: handles.map(([x]) => x), y: handles.map(([, y]) => y), merge });
    merge = true; // one drag is one step to undo
  };
  return {
    move(event) {
      handles[held][1] = anywhere(pane, event)[1];
      player.update({ draggedPoints: handles });
      player.whenAnswered(send);
    },
    release(event, _, cancelled) {
      if (!cancelled) handles[held][1] = anywhere(pane, event)[1];
      player.cancel("drag");
      player.update({ draggedPoints: null });
      send();
    },
  };
}

// A point is named by its values too, since its row may hold another by the time that Python acts.
function dragPoint(player, pane, first) {
  const { x, y, rows } = pane.picture.figure.handles;
  const gaps = x.map((_, i) => distance(pane.geometry.project(x[i], y[i]), pane.pixelOf(first)));
  const nearest = gaps.indexOf(Math.min(...gaps));
  const point = gaps[nearest] < GRAB_PIXELS ? { row: rows[nearest], at: [x[nearest], y[nearest]] } : null;
  let moved = false;
  const send = (place) => {
    player.send({ do: "edit_point", ...(moved ? { row: point.row } : point), ...place, merge: moved });
    moved = true; // one drag is one step to undo
  };
  return {
    move(event) {
      const [x, y] = anywhere(pane, event);
      player.update({ draggedPoints: [[x, y]] });
      if (point) player.whenAnswered(() => send({ x, y })); // so that the fits follow it
    },
    release(event, dragged, cancelled) {
      const [x, y] = anywhere(pane, event);
      player.cancel("drag");
      player.update({ draggedPoints: null });
      if (!cancelled) send(dragged || !point ? { x, y } : {});
    },
  };
}

// The settings of the run that a point of a map stands for.
export function pickedRun(point) {
  const { run, names } = point.data.meta ?? {};
  return names && { ...run, ...Object.fromEntries(Object.entries(names).map(([key, name]) => [name, point[key]])) };
}

export function addPointer(player) {
  const { surface, contour, data } = player.views;
  for (const view of [surface, contour]) onPress(view, (pane, first) => turnOrStart(player, pane, first));
  onPress(data, (pane, first) => {
    if (!pane.placeOf(first) || !player.pointerMode) return null;
    return (player.pointerMode === "line" ? dragLine : dragPoint)(player, pane, first);
  });
  const zoom = (event) => {
    if (!surface.panes[0]?.is3d) return;
    event.preventDefault();
    player.camera.orbit(0, 0, event.deltaY > 0 ? 1 / 1.06 : 1.06);
  };
  surface.node.addEventListener("wheel", zoom, { passive: false });
}
