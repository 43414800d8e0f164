// An animated GIF (GIF89a), for browsers that cannot encode H.264. Each frame stores only what changed.
const UNCHANGED = 255; // the transparent entry of the palette
const [CLEAR, END, MOST_CODES] = [256, 257, 4096];

const u16 = (...numbers) => numbers.flatMap((n) => [n & 255, n >>> 8]);
const binOf = (data, at) => ((data[at] >> 3) << 10) | ((data[at + 1] >> 3) << 5) | (data[at + 2] >> 3);
const distance = (a, b) => (a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2 + (a[2] - b[2]) ** 2;

// The commonest colours of these images, and for each 15-bit colour the nearest of them.
function paletteOf(images) {
  const bins = new Map();
  for (const data of images)
    for (let at = 0; at < data.length; at += 4) {
      const bin = binOf(data, at);
      if (!bins.has(bin)) bins.set(bin, [0, 0, 0, 0]);
      const sums = bins.get(bin);
      for (let channel = 0; channel < 3; channel++) sums[channel] += data[at + channel];
      sums[3] += 1;
    }
  const common = [...bins.values()].sort((a, b) => b[3] - a[3]).slice(0, UNCHANGED);
  const colors = common.map((sums) => sums.slice(0, 3).map((sum) => Math.round(sum / sums[3])));
  const nearest = Uint8Array.from({ length: 2 ** 15 }, (_, bin) => {
    const color = [bin >> 10, (bin >> 5) & 31, bin & 31].map((level) => 8 * level + 4);
    return colors.reduce((best, other, i) => (distance(color, other) < distance(color, colors[best]) ? i : best), 0);
  });
  return { colors, nearest };
}

// LZW, in blocks of up to 255 bytes that each begin with their length.
function compressed(pixels) {
  const [bytes, codes] = [[], new Map()];
  let [width, pending, bits, prefix] = [9, 0, 0, pixels[0]];
  const write = (code) => {
    pending |= code << bits;
    for (bits += width; bits >= 8; bits -= 8, pending >>>= 8) bytes.push(pending & 255);
    if (END + 1 + codes.size >= 2 ** width && width < 12) width += 1;
  };
  write(CLEAR);
  for (const pixel of pixels.subarray(1)) {
    const key = (prefix << 8) | pixel;
    if (codes.has(key)) {
      prefix = codes.get(key);
      continue;
    }
    write(prefix);
    if (END + 1 + codes.size < MOST_CODES) codes.set(key, END + 1 + codes.size);
    else {
      write(CLEAR);
      codes.clear();
      width = 9;
    }
    prefix = pixel;
  }
  for (const code of [prefix, END]) write(code);
  if (bits) bytes.push(pending);
  const blocks = [];
  for (let at = 0; at < bytes.length; at += 255)
    blocks.push(Math.min(255, bytes.length - at), ...bytes.slice(at, at + 255));
  return Uint8Array.from([8, ...blocks, 0]);
}

// The file. `draw(i)` puts frame i on the canvas.
export async function encodeGif(canvas, count, perSecond, draw) {
  const { width, height } = canvas;
  const frame = async (i) => {
    await draw(i);
    return canvas.getContext("2d").getImageData(0, 0, width, height).data;
  };
  const { colors, nearest } = paletteOf([await frame(count - 1), await frame(0)]);
  const table = Array.from({ length: 256 }, (_, i) => colors[i] ?? [0, 0, 0]).flat();
  const parts = ["GIF89a", Uint8Array.from([...u16(width, height), 0xf7, 0, 0, ...table])];
  parts.push(Uint8Array.of(0x21, 0xff, 11), "NETSCAPE2.0", Uint8Array.of(3, 1, 0, 0, 0)); // it loops
  const [shown, pixels] = [0, 1].map(() => new Uint8Array(width * height).fill(UNCHANGED));
  const hundredths = (i) => Math.round((100 * i) / perSecond);
  for (let i = 0; i < count; i++) {
    const data = await frame(i);
    for (let at = 0; at < pixels.length; at++) {
      const color = nearest[binOf(data, 4 * at)];
      pixels[at] = color === shown[at] ? UNCHANGED : color;
      shown[at] = color;
    }
    const timing = [0x21, 0xf9, 4, 0b101, ...u16(hundredths(i + 1) - hundredths(i)), UNCHANGED, 0];
    parts.push(Uint8Array.from([...timing, 0x2c, ...u16(0, 0, width, height), 0]), compressed(pixels));
  }
  return new Blob([...parts, Uint8Array.of(0x3b)], { type: "image/gif" });
}
