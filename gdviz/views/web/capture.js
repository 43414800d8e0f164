// A slide-quality picture of one view, and a video of the playback. Both are made in the browser.
import { download, element } from "./dom.js";
import { CONFIG, layOut, scenery, traces } from "./layout.js";
import { marksOf } from "./marks.js";
import { overlay, paint } from "./paint.js";

const VIDEO_SECONDS = 12;

async function picture(view, data, layout, scale) {
  const image = new Image();
  image.src = await view.Plotly.toImage(
    { data, layout, config: CONFIG },
    { format: "png", width: layout.width, height: layout.height, scale },
  );
  await image.decode();
  return image;
}

function write(pen, text, x, y, size, color, theme, width) {
  Object.assign(pen, { font: `${size}px ${theme.font}`, fillStyle: color });
  pen.fillText(text, x, y, width);
}

export async function savePicture(view, note) {
  const [width, height, scale] = [1280, 720, 2];
  const theme = { ...view.theme, scale: 1.5, fontSize: 21 };
  const geometry = layOut(view.figure, width, height, theme, view.camera);
  const image = await picture(
    view,
    [...scenery(view.figure, theme), ...traces(view.marks, view.is3d, theme)],
    geometry.layout,
    scale,
  );
  const canvas = element("canvas", { width: width * scale, height: height * scale });
  const pen = canvas.getContext("2d");
  pen.scale(scale, scale);
  pen.drawImage(image, 0, 0, width, height);
  paint(pen, overlay(view.marks, view.is3d), geometry, theme);
  write(pen, note, geometry.box[0] + 8, 20, 18, theme.muted, theme, width - 100);
  canvas.toBlob((blob) => download(blob, `gdviz-${view.name}.png`));
}

export async function saveVideo(player) {
  const [theme, band] = [player.theme, 3 * player.theme.fontSize];
  const area = player.grid.getBoundingClientRect();
  const [width, height] = [area.width, area.height + band].map((length) => 2 * Math.ceil(length / 2));
  const scale = Math.max(1, Math.round(1920 / width));
  const shots = [];
  for (const view of Object.values(player.views).filter((view) => view.visible)) {
    const { left, top } = view.node.getBoundingClientRect();
    const { geometry, name, size } = view;
    const image = await picture(view, scenery(view.figure, theme), structuredClone(geometry.layout), scale);
    shots.push({ name, size, geometry, image, corner: [left - area.left, top - area.top + band] });
  }
  const canvas = element("canvas", { width: width * scale, height: height * scale });
  const pen = canvas.getContext("2d");
  const frozen = { ...player.scene(), veiled: false };
  const length = frozen.head.length;
  const draw = (step) => {
    const scene = { ...frozen, ...player.runsAt(step, frozen) };
    const marks = marksOf(scene);
    pen.setTransform(scale, 0, 0, scale, 0, 0);
    pen.fillStyle = theme.paper;
    pen.fillRect(0, 0, width, height);
    write(
      pen,
      `${scene.run.title} ${scene.run.headline}   Step ${Math.floor(step)}`,
      12,
      band * 0.65,
      band / 2,
      theme.ink,
      theme,
      width - 24,
    );
    for (const { name, size, geometry, image, corner } of shots) {
      pen.setTransform(scale, 0, 0, scale, scale * corner[0], scale * corner[1]);
      pen.drawImage(image, 0, 0, ...size);
      paint(pen, marks[name], geometry, theme);
    }
  };

  draw(0);
  const recorder = new MediaRecorder(canvas.captureStream(30), { videoBitsPerSecond: 8e6 });
  const seconds = Math.min(VIDEO_SECONDS, length / player.speed);
  recorder.ondataavailable = ({ data }) => download(data, `gdviz.${data.type.includes("mp4") ? "mp4" : "webm"}`);
  recorder.start();
  const began = performance.now();
  for (let elapsed = 0; elapsed < seconds + 1; elapsed = (performance.now() - began) / 1000) {
    draw(length * Math.min(1, elapsed / (seconds || 1)));
    await new Promise((resolve) => setTimeout(resolve, 30));
  }
  recorder.stop();
}
