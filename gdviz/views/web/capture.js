// A slide-quality picture of one view, and a video of the playback. Both are made in the browser.
import { download, element } from "./dom.js";
import { CONFIG, tracesOf } from "./layout.js";
import { paintSample } from "./legend.js";
import { picturesOf } from "./marks.js";
import { paint } from "./paint.js";
import { geometryOf } from "./pane.js";
import { sceneryOf } from "./scenery.js";
import { cells } from "./view.js";

const VIDEO_SECONDS = 12;

// Plotly's part of each picture of a view, as an image, with where it goes.
async function stillsOf(pictures, [left, top, ...size], player, theme, scale) {
  const stills = [];
  for (const [i, [x, y, width, height]] of cells(pictures.length, size).entries()) {
    const geometry = geometryOf(pictures[i], [width, height], theme, player.camera.angles);
    const figure = {
      data: tracesOf(pictures[i].figure, theme),
      layout: structuredClone(geometry.layout),
      config: CONFIG,
    };
    const image = new Image();
    image.src = await player.Plotly.toImage(figure, { format: "png", width, height, scale });
    await image.decode();
    stills.push({ geometry, image, corner: [left + x, top + y] });
  }
  return stills;
}

function write(pen, text, [x, y], size, color, theme, width) {
  Object.assign(pen, { font: `${size}px ${theme.font}`, fillStyle: color, textBaseline: "middle" });
  pen.fillText(text, x, y, width);
}

function paintPicture(pen, picture, { geometry, image, corner }, theme) {
  const { width, height } = geometry.layout;
  const { under, over } = sceneryOf(picture, geometry, theme);
  const [shadows, marks] = [true, false].map((low) => picture.marks.filter((mark) => Boolean(mark.under) === low));
  const em = theme.fontSize;
  pen.save();
  pen.translate(...corner);
  paint(pen, [...under, ...shadows], geometry, theme);
  pen.drawImage(image, 0, 0, width, height);
  paint(pen, marks, geometry, theme, paint(pen, over, geometry, theme));
  if (picture.title) write(pen, picture.title, [em, 0.8 * em], em, picture.color ?? theme.ink, theme, width - 2 * em);
  else write(pen, picture.figure.layout.meta?.note ?? "", [em, 0.7 * em], 0.8 * em, theme.muted, theme, width - 2 * em);
  write(pen, picture.zoom ?? "", [em, height - em], em, theme.diverging, theme);
  pen.restore();
}

// One line that names every run, made smaller if they need it.
function paintLegend(pen, runs, y, width, theme) {
  pen.font = `${theme.fontSize}px ${theme.font}`;
  const lengths = runs.map(({ name }) => pen.measureText(name).width / theme.fontSize + 3.4);
  const em = Math.min(theme.fontSize, width / lengths.reduce((sum, length) => sum + length, 1));
  let x = em;
  for (const [i, { name, style }] of runs.entries()) {
    paintSample(pen, style, x, y, em / 4.5);
    write(pen, name, [x + 2.4 * em, y], em, theme.ink, theme);
    x += lengths[i] * em;
  }
}

function sheet(width, height, scale) {
  const canvas = element("canvas", { width: width * scale, height: height * scale });
  const pen = canvas.getContext("2d");
  pen.scale(scale, scale);
  const clear = (color) => Object.assign(pen, { fillStyle: color }).fillRect(0, 0, width, height);
  return { canvas, pen, clear };
}

export async function savePicture(player, name) {
  const [width, height, scale] = [1280, 720, 2];
  const theme = { ...player.theme, scale: 1.5, fontSize: 21 };
  const scene = { ...player.scene(), theme };
  const band = scene.runs.length > 1 ? 2 * theme.fontSize : 0;
  const pictures = picturesOf({ ...scene, view: { ...scene.view, enlarged: name } })[name];
  const stills = await stillsOf(pictures, [0, band, width, height - band], player, theme, scale);
  const { canvas, pen, clear } = sheet(width, height, scale);
  clear(theme.paper);
  if (band) paintLegend(pen, scene.runs, band / 2, width, theme);
  for (const [i, picture] of pictures.entries()) paintPicture(pen, picture, stills[i], theme);
  canvas.toBlob((blob) => download(blob, `gdviz-${name}.png`));
}

export async function saveVideo(player) {
  const { theme, length, speed } = player;
  const frozen = { ...player.scene(), veiled: false, following: true, parts: { ...player.parts, wide: null } };
  const band = (frozen.runs.length > 1 ? 4.5 : 3) * theme.fontSize;
  const area = player.grid.getBoundingClientRect();
  const [width, height] = [area.width, area.height + band].map((length) => 2 * Math.ceil(length / 2));
  const scale = Math.max(1, Math.round(1920 / width));
  const sceneAt = (step) => ({ ...frozen, ...player.runsAt(step, frozen) });
  const stills = {};
  for (const view of Object.values(player.views).filter((view) => view.visible)) {
    const { left, top } = view.node.getBoundingClientRect();
    const place = [left - area.left, top - area.top + band, ...view.size];
    stills[view.name] = await stillsOf(picturesOf(sceneAt(0))[view.name], place, player, theme, scale);
  }
  const { canvas, pen, clear } = sheet(width, height, scale);
  const draw = (step) => {
    const scene = sceneAt(step);
    const [pictures, em] = [picturesOf(scene), theme.fontSize];
    const heading = `${scene.run.title} ${scene.run.headline}   Step ${Math.floor(step)}`;
    clear(theme.paper);
    write(pen, heading, [em, 1.5 * em], 1.5 * em, theme.ink, theme, width - 2 * em);
    if (scene.runs.length > 1) paintLegend(pen, scene.runs, 3.5 * em, width, theme);
    for (const [name, shots] of Object.entries(stills))
      for (const [i, still] of shots.entries()) paintPicture(pen, pictures[name][i], still, theme);
  };

  draw(0);
  const recorder = new MediaRecorder(canvas.captureStream(30), { videoBitsPerSecond: 8e6 });
  const seconds = Math.min(VIDEO_SECONDS, length / speed);
  recorder.ondataavailable = ({ data }) => download(data, `gdviz.${data.type.includes("mp4") ? "mp4" : "webm"}`);
  recorder.start();
  const began = performance.now();
  for (let elapsed = 0; elapsed < seconds + 1; elapsed = (performance.now() - began) / 1000) {
    draw(length * Math.min(1, elapsed / (seconds || 1)));
    await new Promise((resolve) => setTimeout(resolve, 30));
  }
  recorder.stop();
}
