// Reading the runs that Python computed.
import { fromBase64 } from "./dom.js";

// Turns each base64 block within a part into a typed array, in place.
export function unpack(value) {
  if (value === null || typeof value !== "object") return value;
  if (value.base64 !== undefined && value.array) {
    const bytes = fromBase64(value.base64);
    return value.array === "f4" ? new Float32Array(bytes.buffer) : new Float64Array(bytes.buffer);
  }
  if (typeof value[0] === "number") return value;
  for (const key of Object.keys(value)) value[key] = unpack(value[key]);
  return value;
}

// One run of a track, seen at one moment.
export class Run {
  constructor(track, index, step) {
    Object.assign(this, track.runs[index]);
    this.track = track;
    this.offset = index * track.steps.length * track.width;
    this.last = this.frameAt(this.end + 0.5);
    if (track.steps[this.last] < this.end) this.last += 1;
    const moment = Math.min(step ?? this.kept, this.end);
    this.frame = moment === this.end ? this.last : this.frameAt(moment);
    this.step = Math.min(track.steps[this.frame], this.end);
    const stride = track.steps[this.frame + 1] - this.step;
    this.onward = stride === 1 ? moment - this.step : 0; // how far along the next step
  }

  get hasLeft() {
    return this.leaves !== null && this.leaves <= this.step;
  }

  // The numbers of the rows that the next step will use: `width` of them for each row.
  batch(field, width) {
    const { batches } = this.track;
    if (!batches?.[field] || this.frame === this.last) return [];
    const first = this.frame * batches.shown;
    return Array.from({ length: batches.shown }, (_, i) =>
      batches[field].slice((first + i) * width, (first + i + 1) * width),
    );
  }

  frameAt(step) {
    return this.track.steps.findLastIndex((kept) => kept <= step);
  }

  has(channel) {
    return channel in this.track.channels;
  }

  at(channel, frame = this.frame, i = 0) {
    return this.track.values[this.offset + frame * this.track.width + this.track.channels[channel][0] + i];
  }

  // Part of the way to the next frame, so that playback glides.
  now(channel, i = 0) {
    const here = this.at(channel, this.frame, i);
    return this.onward ? here + this.onward * (this.at(channel, this.frame + 1, i) - here) : here;
  }

  all(channel, read = (i) => this.at(channel, this.frame, i)) {
    return Array.from({ length: this.track.channels[channel][1] }, (_, i) => read(i));
  }
}
