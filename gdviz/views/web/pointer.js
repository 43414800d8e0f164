// What the pointer does in the views: turn the camera, set the start, and move the line or the points.

const CLICK_PIXELS = 5;
const GRAB_PIXELS = 16;
const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

// Calls `press` on pointer-down; it may return {move, release} to follow that pointer.
function onPress(view, press) {
  const down = (event) => {
    if (!view.visible || event.target.closest("button")) return;
    const first = view.pointed(event);
    const handlers = press(first, event);
    if (!handlers) return;
    const following = new AbortController();
    const options = { signal: following.signal, capture: true };
    let dragged = false;
    const move = (event) => {
      dragged ||= distance(view.pointed(event).pixel, first.pixel) > CLICK_PIXELS;
      if (dragged) handlers.move?.(view.pointed(event));
    };
    const release = (event) => {
      following.abort();
      handlers.release(view.pointed(event), dragged || event.type === "pointercancel");
    };
    window.addEventListener("pointermove", move, options);
    for (const type of ["pointerup", "pointercancel"]) window.addEventListener(type, release, options);
  };
  view.node.addEventListener("pointerdown", down, true);
}

function watchCamera(player, view) {
  let hovered = null;
  const turned = (event) => {
    if (!event["scene.camera"]) return;
    const { eye, center, up } = event["scene.camera"];
    view.turnTo(structuredClone({ eye, center, up }));
    view.draw();
    if (!view.held) player.camera.save();
  };
  view.onPlot = (plot) => {
    plot.on("plotly_relayouting", turned);
    plot.on("plotly_relayout", turned);
    plot.on("plotly_hover", ({ points: [{ x, y }] }) => (hovered = view.figure.layout.meta?.swapped ? [y, x] : [x, y]));
    plot.on("plotly_unhover", () => (hovered = null));
  };
  return () => hovered;
}

function setsStart(player, view, hovered) {
  onPress(view, ({ inside, at }, event) => {
    view.held = view.is3d;
    const spot = view.is3d ? hovered() : inside && at;
    return {
      release(_, dragged) {
        view.held = false;
        if (view.is3d && dragged) player.camera.save();
        else if (spot && !dragged && event.button === 0 && player.online)
          player.send({ do: "place", x: spot[0], y: spot[1] });
        player.restSoon();
      },
    };
  });
}

// The two places where the line can be held.
export function lineHandles(scene, marks) {
  const line = marks.findLast((mark) => mark.live && mark.x.length === 2 && mark.kind === "line");
  const [low, high] = scene.parts.data.layout.yaxis.range;
  const along = (values, share) => values[0] + share * (values[1] - values[0]);
  const margin = (high - low) * 0.03;
  return [0.15, 0.85].map((share) => [
    along(line.x, share),
    Math.min(high - margin, Math.max(low + margin, along(line.y, share))),
  ]);
}

function dragLine(player, first) {
  const handles = structuredClone(player.handles);
  const held = Math.abs(first.at[0] - handles[0][0]) < Math.abs(first.at[0] - handles[1][0]) ? 0 : 1;
  let merge = false;
  const place = ({ at }, last) => {
    handles[held][1] = at[1];
    player.update({ grip: last ? null : handles });
    if (!last && player.waiting) return;
    player.send({ do: "place_line", x: handles.map(([x]) => x), y: handles.map(([, y]) => y), merge });
    merge = true; // one drag is one step to undo
  };
  return { move: (pointer) => place(pointer, false), release: (pointer) => place(pointer, true) };
}

function dragPoint(player, view, first) {
  const { x, y, rows } = view.figure.handles;
  const gaps = x.map((_, i) => distance(view.geometry.project(x[i], y[i]), first.pixel));
  const nearest = gaps.indexOf(Math.min(...gaps));
  const row = gaps[nearest] < GRAB_PIXELS ? rows[nearest] : null;
  return {
    move: ({ at }) => player.update({ grip: [at] }),
    release({ at }, dragged) {
      player.update({ grip: null });
      player.send(row !== null && !dragged ? { do: "edit_point", row } : { do: "edit_point", row, x: at[0], y: at[1] });
    },
  };
}

export function addPointer(player) {
  const { surface, contour, data } = player.views;
  setsStart(player, surface, watchCamera(player, surface));
  setsStart(player, contour);
  onPress(data, (first) => {
    if (!first.inside || !player.pointerMode) return null;
    return player.pointerMode === "line" ? dragLine(player, first) : dragPoint(player, data, first);
  });
}
