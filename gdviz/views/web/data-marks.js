// Each run's model, drawn over the data.
import { dot, label } from "./shapes.js";

function linearCombination(offset, basis, fit) {
  return offset.map((value, point) => {
    let sum = value ?? NaN;
    for (let i = 0; basis && i < fit.length; i++) sum += fit[i] * basis[i * offset.length + point];
    return sum;
  });
}

function model({ run, style }, { parts, theme }) {
  if (!run.has("fit")) return [];
  const fit = run.all("fit", (i) => run.now("fit", i));
  const units = [...theme.components, theme.gradient, theme.muted];
  const shapes = parts.data.shapes.filter((shape) => style.live || shape.kind === "model");
  return shapes.map((shape, i) => {
    const where = {
      x: linearCombination(shape.x, shape.xBasis, fit),
      y: linearCombination(shape.y, shape.yBasis, fit),
    };
    const styles = {
      model: { width: shape.x.includes(null) ? 1.6 : style.width },
      part: { color: units[i % units.length], width: 2, dash: i % 2 ? "dot" : "dash" },
      residuals: { width: shape.x.length > 300 ? 1 : 1.5, alpha: shape.x.length > 300 ? 0.22 : 0.5 },
      points: { kind: "dots", size: shape.x.length > 100 ? 5 : 7 },
    };
    return { kind: "line", ...where, ...style, ...styles[shape.kind] };
  });
}

// Say so, when the whole model has left the view.
function outOfSight(marks, { parts, runs }) {
  const { xaxis, yaxis } = parts.data.layout;
  const heights = marks.findLast((mark) => mark.live).y.filter(Number.isFinite);
  if (!heights.length) return [];
  const [bottom, top] = yaxis.range;
  const middle = (xaxis.range[0] + xaxis.range[1]) / 2;
  const color = runs[0].style.ink;
  if (heights.every((y) => y < bottom)) return [label([middle, bottom], "↓ far below", { color, prefer: [0, -1] })];
  if (heights.every((y) => y > top)) return [label([middle, top], "↑ far above", { color, prefer: [0, 1] })];
  return [];
}

export function dataMarks(scene) {
  const models = scene.runs.toReversed().flatMap((entry) => model(entry, scene));
  const ring = { color: scene.theme.components[0], symbol: "circle-open", size: 22 };
  const rows = scene.run.batch("points", 2).map((point) => dot(point, ring));
  return [...models, ...rows, ...outOfSight(models, scene)];
}
