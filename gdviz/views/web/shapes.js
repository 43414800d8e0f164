// Makers of marks. A point is [x, y], or [x, y, z].

export const mark = (kind, points, style) => ({
  kind,
  x: points.map((point) => point[0] ?? NaN),
  y: points.map((point) => point[1] ?? NaN),
  z: points.map((point) => point[2] ?? NaN),
  ...style,
});

export const dot = (point, style) => mark("dots", [point], { size: 12, keepClear: true, ...style });
export const label = (point, text, style) => mark("text", [point], { text, ...style });
// `away` is the direction on the screen from the point to the text.
export const tick = (point, text, away, style) => mark("tick", [point], { text, away, ...style });
// It paints nothing. `list()` gives each {point, text} to show under the pointer, and is called only then.
export const tooltips = (list) => mark("tooltips", [], { list });

export const GAP = [NaN, NaN, NaN]; // breaks a line
export const LEFT = [-1, 0];
export const DOWN = [0, 1];

// The marks to paint under Plotly's surface, and those to paint over it.
export const byLayer = (marks) => [marks.filter((each) => each.under), marks.filter((each) => !each.under)];

// A plain loop, since Array.from is slower and this runs for every path in every frame.
export function range(first, last) {
  const numbers = [];
  for (let number = first; number <= last; number++) numbers.push(number);
  return numbers;
}
