// An H.264 video in an MP4 file (ISO/IEC 14496-12), encoded by the browser one frame at a time.
const TICKS = 30_000; // in a second
const CODECS = ["avc1.42002a", "avc1.4d002a"]; // Baseline, then Main, at a level that allows 1080p

const u32 = (...numbers) => numbers.flatMap((n) => [n >>> 24, n >>> 16, n >>> 8, n].map((byte) => byte & 255));
const u16 = (...numbers) => numbers.flatMap((n) => [n >>> 8, n & 255]);
const letters = (text) => [...text].map((letter) => letter.charCodeAt(0));
const zeros = (count) => Array(count).fill(0);
const box = (type, ...parts) => [...u32(8 + parts.flat().length), ...letters(type), ...parts.flat()];
const fullBox = (type, flags, ...parts) => box(type, u32(flags), ...parts);
const IDENTITY = u32(0x10000, 0, 0, 0, 0x10000, 0, 0, 0, 0x40000000);

function sampleTable({ samples, description, width, height, ticks }, offset) {
  const picture = [u16(width, height), u32(72 << 16, 72 << 16, 0), u16(1), zeros(32), u16(24, 0xffff)];
  const entry = box("avc1", zeros(6), u16(1), zeros(16), ...picture, box("avcC", [...description]));
  const keys = samples.flatMap(({ isKey }, i) => (isKey ? [i + 1] : []));
  return box(
    "stbl",
    fullBox("stsd", 0, u32(1), entry),
    fullBox("stts", 0, u32(1, samples.length, ticks)),
    fullBox("stss", 0, u32(keys.length, ...keys)),
    fullBox("stsc", 0, u32(1, 1, samples.length, 1)),
    fullBox("stsz", 0, u32(0, samples.length, ...samples.map(({ bytes }) => bytes.length))),
    fullBox("stco", 0, u32(1, offset)),
  );
}

// Everything before the frames, which begin at `offset`.
function header(video, offset) {
  const { samples, width, height, ticks } = video;
  const duration = samples.length * ticks;
  const size = u32(width << 16, height << 16);
  const media = box(
    "mdia",
    fullBox("mdhd", 0, u32(0, 0, TICKS, duration), u16(0x55c4, 0)), // the language is undetermined
    fullBox("hdlr", 0, u32(0), letters("vide"), zeros(13)),
    box(
      "minf",
      fullBox("vmhd", 1, zeros(8)),
      box("dinf", fullBox("dref", 0, u32(1), fullBox("url ", 1))),
      sampleTable(video, offset),
    ),
  );
  const movie = box(
    "moov",
    fullBox("mvhd", 0, u32(0, 0, TICKS, duration, 0x10000), u16(0x100), zeros(10), IDENTITY, zeros(24), u32(2)),
    box("trak", fullBox("tkhd", 3, u32(0, 0, 1, 0, duration), zeros(16), IDENTITY, size), media),
  );
  const length = samples.reduce((sum, { bytes }) => sum + bytes.length, 8);
  return [
    ...box("ftyp", letters("isom"), u32(512), letters("isomiso2avc1mp41")),
    ...movie,
    ...u32(length),
    ...letters("mdat"),
  ];
}

async function supportedConfig(settings) {
  for (const codec of window.VideoEncoder ? CODECS : []) {
    const config = { ...settings, codec, avc: { format: "avc" } };
    if ((await VideoEncoder.isConfigSupported(config)).supported) return config;
  }
  return null;
}

// The file, or null if this browser cannot encode it whole. `draw(i)` puts frame i on the canvas.
export async function encodeMp4(canvas, count, perSecond, draw) {
  const { width, height } = canvas;
  const config = await supportedConfig({ width, height, framerate: perSecond, bitrate: 8e6 });
  if (!config) return null;
  const video = { samples: [], width, height, ticks: Math.round(TICKS / perSecond) };
  let [inOrder, last] = [true, -1];
  const output = (chunk, { decoderConfig } = {}) => {
    const bytes = new Uint8Array(chunk.byteLength);
    chunk.copyTo(bytes);
    video.samples.push({ bytes, isKey: chunk.type === "key" });
    if (decoderConfig?.description) video.description = new Uint8Array(decoderConfig.description);
    [inOrder, last] = [inOrder && chunk.timestamp > last, chunk.timestamp];
  };
  const encoder = new VideoEncoder({ output, error: () => {} }); // an error also closes it
  encoder.configure(config);
  for (let i = 0; i < count && encoder.state === "configured"; i++) {
    await draw(i);
    const frame = new VideoFrame(canvas, { timestamp: Math.round((1e6 * i) / perSecond) });
    if (encoder.state === "configured") encoder.encode(frame, { keyFrame: i % 60 === 0 });
    frame.close();
    while (encoder.state === "configured" && encoder.encodeQueueSize > 4)
      await new Promise((resolve) => setTimeout(resolve, 5));
  }
  await encoder.flush().catch(() => {});
  if (encoder.state !== "closed") encoder.close();
  if (video.samples.length !== count || !inOrder || !video.description) return null;
  const start = header(video, header(video, 0).length);
  return new Blob([Uint8Array.from(start), ...video.samples.map(({ bytes }) => bytes)], { type: "video/mp4" });
}
