// A 3-D figure fitted to a size: Plotly's layout, and the same orthographic projection for the canvas.
import { themed } from "./layout.js";

const EYE_DISTANCE = 20; // any distance that is outside the scene gives the same picture

const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const named = ([x, y, z]) => ({ x, y, z });
const times = ([[a, b], [c, d]], [x, y]) => [a * x + b * y, c * x + d * y];

function inverse([[a, b], [c, d]]) {
  const determinant = a * d - b * c;
  return [
    [d / determinant, -b / determinant],
    [-c / determinant, a / determinant],
  ];
}

function directions({ azimuth, elevation }) {
  const [cos, sin, level, rise] = [Math.cos(azimuth), Math.sin(azimuth), Math.cos(elevation), Math.sin(elevation)];
  return { right: [-sin, cos, 0], up: [-cos * rise, -sin * rise, level], back: [cos * level, sin * level, rise] };
}

// The middle and the size of all that is drawn, as the camera sees it.
function extent({ hull, matrix }, camera, depth) {
  const { right, up } = directions(camera);
  const points = hull.map(([u, v, z]) => [...times(matrix, [u, v]), z * depth]);
  const ends = [right, up].map((direction) => {
    const places = points.map((point) => dot(point, direction));
    return [Math.min(...places), Math.max(...places)];
  });
  return { middle: ends.map(([low, high]) => (low + high) / 2), size: ends.map(([low, high]) => high - low) };
}

// The opening camera and the height of the surface: the highest of both at which it still spans the width.
function opening(shape, room) {
  const between = ([low, high], share) => low + share * (high - low);
  const at = (share) => ({
    azimuth: between(shape.azimuths, share),
    elevation: between(shape.elevations, share),
    zoom: 1,
    depth: between(shape.depths, share),
  });
  let [low, high] = [0, 1];
  for (let i = 0; i < 8; i++) {
    const middle = (low + high) / 2;
    const { size } = extent(shape, at(middle), at(middle).depth);
    if (size[1] / size[0] > room[1] / room[0]) high = middle;
    else low = middle;
  }
  return at(low);
}

// The point of the mesh under a pixel, in the mesh's own x and y. A glass wall lets the pointer through.
function pick({ x, y, z }, glass, toPixel, towards, pixel) {
  const side = (a, b) => (a[0] - pixel[0]) * (b[1] - pixel[1]) - (a[1] - pixel[1]) * (b[0] - pixel[0]);
  const hits = [];
  for (let row = 1; row < z.length; row++) {
    for (let column = 1; column < z[0].length; column++) {
      const corner = (down, across) => [x, y, z].map((values) => values[row - down][column - across] ?? NaN);
      for (const triangle of [corner(0, 1), corner(1, 0)].map((third) => [corner(0, 0), corner(1, 1), third])) {
        const [a, b, c] = triangle.map(toPixel);
        const areas = [side(b, c), side(c, a), side(a, b)];
        const shares = areas.map((area) => area / (areas[0] + areas[1] + areas[2]));
        if (shares.every((share) => share >= 0))
          hits.push([0, 1, 2].map((axis) => dot(shares, [triangle[0][axis], triangle[1][axis], triangle[2][axis]])));
      }
    }
  }
  hits.sort((a, b) => dot(a, towards) - dot(b, towards));
  return hits.at(glass ? 0 : -1);
}

// Whether a pixel lies above the lowest of the points that are near its column.
const isOver = (points, [x, y], em) =>
  points.some((point) => Math.abs(point[0] - x) < 1.5 * em && point[1] > y - em / 2);

// `top` is the height that a title or a note takes. A small pane has no axes, and so needs no margins for them.
export function spatialGeometry(figure, [width, height], theme, top, turned) {
  const { shape } = figure;
  const em = theme.fontSize;
  const hasAxes = Boolean(shape.axes) && Math.min(width, 1.2 * height) > 22 * em;
  // Room for at least four characters, so that new labels seldom move the surface.
  const longest = Math.max(4, ...shape.height.ticks.map(([, text]) => text.length));
  const [left, right, above, below] = hasAxes ? [1 + 0.5 * longest, 0.6, 0.6, 1.2] : [0.4, 0.4, 0.4, 0.3];
  const room = [width - (left + right) * em, height - top - (above + below) * em].map((size) => Math.max(size, 10));
  const { depth, ...usual } = opening(shape, room);
  const camera = turned ?? usual;
  const { middle, size } = extent(shape, camera, depth);
  const scale = Math.min(room[0] / size[0], room[1] / size[1]) * camera.zoom;
  const origin = [left * em + room[0] / 2 - scale * middle[0], top + above * em + room[1] / 2 + scale * middle[1]];
  const axes = directions(camera);
  const toPixel = ([x, y, z]) => {
    const point = [x, y, z * depth];
    return [origin[0] + scale * dot(point, axes.right), origin[1] - scale * dot(point, axes.up)];
  };

  // Plotly centres each axis range on 0 and gives it the length of its aspect ratio. The view is 2 high.
  const layout = { ...themed(figure.layout, theme), width, height, margin: { l: 0, r: 0, t: 0, b: 0 } };
  const { scene } = layout;
  const ranges = [scene.xaxis.range, scene.yaxis.range, scene.zaxis.range];
  const unit = 2 / height;
  const [x, y] = toPixel(ranges.map(([low, high]) => (low + high) / 2));
  const center = [0, 1, 2].map((i) => unit * ((width / 2 - x) * axes.right[i] + (y - height / 2) * axes.up[i]));
  scene.aspectratio = named(ranges.map(([low, high], i) => (high - low) * scale * unit * (i === 2 ? depth : 1)));
  scene.camera = {
    center: named(center),
    eye: named(center.map((value, i) => value + EYE_DISTANCE * axes.back[i])),
    up: named([0, 0, 1]),
    projection: { type: "orthographic" },
  };
  Object.assign(layout, { paper_bgcolor: "rgba(0,0,0,0)", hovermode: false });
  Object.assign(scene, { dragmode: false, hovermode: false });

  const silhouette = () =>
    shape.hull.filter(([, , z]) => z > shape.floor).map(([u, v, z]) => toPixel([...times(shape.matrix, [u, v]), z]));
  const toFrame = inverse(shape.matrix);
  const towards = times(toFrame, axes.back);
  return {
    layout,
    camera,
    hasAxes,
    box: [0, top, width, height - top],
    project: (u, v, z) => toPixel([...times(shape.matrix, [u, v]), z]),
    // Whether the camera sees the upper side of ground that has this gradient.
    faces: (du, dv) => axes.back[2] > depth * (du * towards[0] + dv * towards[1]),
    // Whether the surface stands between the camera and a mark on the floor.
    covers: ({ x, y, z }) => isOver(silhouette(), toPixel([...times(shape.matrix, [x[0], y[0]]), z[0]]), em),
    unproject(...pixel) {
      const hit = pick(figure.data[0], shape.glass, toPixel, axes.back, pixel);
      return hit && times(toFrame, hit);
    },
  };
}
