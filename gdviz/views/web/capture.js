// Figures and video for slides. Both are painted as the page is, but at a size and pace of their own.

import { zoomedTicks } from "./axes.js";
import { download, element } from "./dom.js";
import { encodeGif } from "./gif.js";
import { CONFIG, tracesOf } from "./layout.js";
import { paintSample } from "./legend.js";
import { picturesOf } from "./marks.js";
import { encodeMp4 } from "./mp4.js";
import { paint } from "./paint.js";
import { geometryOf } from "./pane.js";
import { runsAt } from "./scene.js";
import { sceneryOf } from "./scenery.js";
import { byLayer } from "./shapes.js";
import { SvgPen } from "./svg.js";
import { cells } from "./view.js";

const FIGURE = { size: [1100, 660], scale: 2, margin: 16, narrowest: 640, look: { scale: 1.5, fontSize: 21 } };
const VIDEO = { size: [1920, 1080], gifSize: [960, 540], perSecond: 30, glidingFrames: 600 };

// Plotly's part of each picture of a view, as an image, with where it goes.
async function plotlyImages(pictures, [left, top, ...size], player, theme, { scale, format = "png" }) {
  const stills = [];
  for (const [i, [x, y, width, height]] of cells(pictures.length, size).entries()) {
    const geometry = geometryOf(pictures[i], [width, height], theme, player.camera.angles);
    const figure = {
      data: tracesOf(pictures[i].figure, theme),
      layout: structuredClone(geometry.layout),
      config: CONFIG,
    };
    const image = new Image();
    image.src = await player.Plotly.toImage(figure, { format, width, height, scale });
    await image.decode();
    stills.push({ geometry, image, corner: [left + x, top + y] });
  }
  return stills;
}

function widthOf(pen, text, size, theme, weight = 400) {
  pen.font = `${weight} ${size}px ${theme.font}`;
  return pen.measureText(text).width;
}

// A line of text, in smaller type if it is longer than `width`.
function write(pen, text, [x, y], size, color, theme, width = Infinity, weight = 400) {
  if (!text) return;
  const fitted = Math.min(size, (size * width) / widthOf(pen, text, size, theme, weight));
  const font = `${weight} ${fitted.toFixed(1)}px ${theme.font}`;
  Object.assign(pen, { font, fillStyle: color, textBaseline: "middle", textAlign: "start" });
  pen.fillText(text, x, y);
}

function paintPicture(pen, picture, { geometry, image, corner }, theme) {
  const { width, height } = geometry.layout;
  const { under, over } = sceneryOf(picture, geometry, theme);
  const [shadows, marks] = byLayer(picture.marks);
  const em = theme.fontSize;
  pen.save();
  pen.translate(...corner);
  paint(pen, [...under, ...shadows], geometry, theme);
  pen.drawImage(image, 0, 0, width, height);
  paint(pen, [...marks, ...zoomedTicks(picture, geometry)], geometry, theme, paint(pen, over, geometry, theme));
  const { title, color, figure, zoom } = picture;
  const left = title ? Math.max(em, (width - widthOf(pen, title, em, theme, 600)) / 2) : em;
  if (title) write(pen, title, [left, 0.8 * em], em, color ?? theme.ink, theme, width - 2 * em, 600);
  else write(pen, figure.layout.meta?.note, [left, 0.7 * em], 0.8 * em, theme.muted, theme, width - 2 * em);
  write(pen, zoom, [0.3 * em, height - 0.6 * em], 0.8 * em, theme.diverging, theme);
  pen.restore();
}

// The verdict, and under it each run's line and name, with the rate. Returns its height and a painter.
function captionOf(scene, width, step) {
  const { theme, run, runs, parts, head, unrevealed } = scene;
  const [em, ruler] = [theme.fontSize, element("canvas").getContext("2d")];
  const rate = parts.slider && `${parts.readout.symbols.lr} = ${run.label}`;
  const named = runs.length > 1 ? runs[0].name : parts.readout.solver;
  const live = named.includes(rate) ? named : [named, rate].filter(Boolean).join(", ");
  const entries = runs.map(({ name, style }, i) => ({ style, text: i ? name : live || "this run" }));
  const changed = (head.changed ?? []).filter((text) => !text.endsWith(`: ${named}`));
  entries.push(...[...changed, `at step ${step}`].map((text) => ({ text })));
  const top = unrevealed ? 0 : 1.8 * em;
  let [x, y] = [0, top + 0.7 * em];
  for (const entry of entries) {
    // The step's number changes in a video, and must not move anything.
    const longest = entry === entries.at(-1) ? `at step ${head.length}` : entry.text;
    const length = (entry.style ? 2.4 * em : 0) + widthOf(ruler, longest, em, theme);
    if (x && x + length > width) [x, y] = [0, y + 1.4 * em];
    Object.assign(entry, { x, y });
    x += length + em;
  }
  const draw = (pen) => {
    if (!unrevealed) write(pen, `${run.title} ${run.headline}`, [0, 0.8 * em], 1.25 * em, theme.ink, theme, width, 600);
    for (const { style, text, x, y } of entries) {
      const indent = style ? 2.4 * em : 0;
      if (style) paintSample(pen, style, x, y, em / 4.5);
      write(pen, text, [x + indent, y], em, style ? theme.ink : theme.muted, theme, width - indent);
    }
  };
  return { height: Math.ceil(y + em), draw };
}

function paintAt(pen, corner, draw) {
  pen.save();
  pen.translate(...corner);
  draw(pen);
  pen.restore();
}

function canvasPen([width, height], scale, options) {
  const canvas = element("canvas", { width: Math.round(width * scale), height: Math.round(height * scale) });
  const pen = canvas.getContext("2d", options);
  pen.scale(scale, scale);
  return pen;
}

// The [left, top, width, height] of what `draw` paints, found by painting it on a clear canvas.
function inkedBox(size, draw) {
  const pen = canvasPen(size, 1);
  draw(pen);
  const { data } = pen.getImageData(0, 0, ...size);
  let [left, top, right, bottom] = [...size, 0, 0];
  for (let at = 0; 4 * at < data.length; at++) {
    if (data[4 * at + 3] < 8) continue;
    const [x, y] = [at % size[0], Math.floor(at / size[0])];
    [left, top, right, bottom] = [Math.min(left, x), Math.min(top, y), Math.max(right, x), Math.max(bottom, y)];
  }
  return [left, top, right - left + 1, bottom - top + 1];
}

// One view as a PNG or SVG file, cropped to its content, under the verdict and the legend.
export async function figureOf(player, name, format) {
  const { size, scale, margin, narrowest, look } = FIGURE;
  const theme = { ...player.theme, ...look };
  const scene = { ...player.scene(), theme };
  const pictures = picturesOf({ ...scene, view: { ...scene.view, enlarged: name } })[name];
  if (!pictures.length) throw new Error(`This problem has no ${name} view. Choose another.`);
  if (format === "svg" && pictures[0].figure.shape)
    throw new Error("The 3-D surface can only be a PNG. Choose the contour, data or loss view.");
  const options = { format, scale: format === "svg" ? 1 : scale };
  const stills = await plotlyImages(pictures, [0, 0, ...size], player, theme, options);
  const draw = (pen) => {
    for (const [i, picture] of pictures.entries()) paintPicture(pen, picture, stills[i], theme);
  };
  const [left, top, inkedWidth, inkedHeight] = inkedBox(size, draw);
  const width = Math.max(inkedWidth, narrowest);
  const caption = captionOf(scene, width, Math.max(...scene.runs.map(({ run }) => run.step)));
  const whole = [width + 2 * margin, caption.height + inkedHeight + 2 * margin];

  const pen = format === "svg" ? new SvgPen() : canvasPen(whole, scale);
  Object.assign(pen, { fillStyle: theme.paper }).fillRect(0, 0, ...whole);
  paintAt(pen, [margin, margin], caption.draw);
  paintAt(pen, [margin + Math.round((width - inkedWidth) / 2) - left, margin + caption.height - top], draw);
  return format === "svg" ? pen.toBlob(whole) : new Promise((resolve) => pen.canvas.toBlob(resolve));
}

export async function saveFigure(player, name, format) {
  await figureOf(player, name, format).then(
    (blob) => download(blob, `gdviz-${name}.${format}`),
    (error) => player.tell(error.message),
  );
}

// The moment of each frame: every step that the page shows, with frames between them at a slow speed, and then a pause.
function momentsOf({ length, speed, parts }) {
  const steps = [...parts.live.steps.filter((step) => step < length), length];
  const between = Math.max(1, Math.floor(Math.min(VIDEO.perSecond / speed, VIDEO.glidingFrames / steps.length)));
  const shares = Array.from({ length: between }, (_, i) => i / between);
  const moving = steps.slice(0, -1).flatMap((step) => shares.map((share) => step + share));
  return [...moving, ...Array(VIDEO.perSecond).fill(length)];
}

// Prepares a canvas within `room` for the views that are on the page, and a function that paints them at a step.
async function videoPainter(player, frozen, places, area, room) {
  const { theme } = frozen;
  const margin = theme.fontSize;
  const captionAt = (scene, step) => captionOf(scene, area.width - 2 * margin, step);
  const band = captionAt(frozen, 0).height + margin / 2;
  const scale = Math.min(room[0] / area.width, room[1] / (area.height + band));
  const size = [area.width, area.height + band].map((length) => (2 * Math.floor((length * scale) / 2)) / scale);
  const sceneAt = (step) => ({ ...frozen, ...runsAt(step, frozen) });
  const stills = {};
  for (const [name, [left, top, ...sides]] of Object.entries(places))
    stills[name] = await plotlyImages(picturesOf(sceneAt(0))[name], [left, top + band, ...sides], player, theme, {
      scale,
    });
  const pen = canvasPen(size, scale, { willReadFrequently: true });
  const drawAt = (step) => {
    const scene = sceneAt(step);
    const pictures = picturesOf(scene);
    Object.assign(pen, { fillStyle: theme.paper }).fillRect(0, 0, ...size);
    paintAt(pen, [margin, margin / 2], captionAt(scene, Math.floor(step)).draw);
    for (const [name, shots] of Object.entries(stills))
      for (const [i, still] of shots.entries()) paintPicture(pen, pictures[name][i], still, theme);
  };
  return { canvas: pen.canvas, drawAt };
}

// The playback as MP4, or else as GIF. It is rendered frame by frame, so a busy computer only takes longer.
export async function saveVideo(player) {
  const frozen = { ...player.scene(), following: true, parts: { ...player.parts, wide: null } };
  const [area, moments, places] = [player.grid.getBoundingClientRect(), momentsOf(player), {}];
  for (const view of Object.values(player.views).filter((view) => view.visible)) {
    const { left, top } = view.node.getBoundingClientRect();
    places[view.name] = [left - area.left, top - area.top, ...view.size];
  }
  const perSecond = moments.length > 2 * VIDEO.glidingFrames ? 50 : VIDEO.perSecond;
  let toldAt = -Infinity;
  const encoded = async (encode, room) => {
    const { canvas, drawAt } = await videoPainter(player, frozen, places, area, room);
    let drawn = null;
    return encode(canvas, moments.length, perSecond, async (i) => {
      if (performance.now() > toldAt + 250) {
        player.tell(`Making the video: frame ${i + 1} of ${moments.length}…`);
        await new Promise((resolve) => setTimeout(resolve));
        toldAt = performance.now();
      }
      if (moments[i] !== drawn) drawAt(moments[i]);
      drawn = moments[i];
    });
  };
  try {
    const video = (await encoded(encodeMp4, VIDEO.size)) ?? (await encoded(encodeGif, VIDEO.gifSize));
    download(video, `gdviz.${video.type.split("/")[1]}`);
    player.tell(null);
  } catch (error) {
    player.tell(`The video could not be made: ${error.message}`);
  }
}
