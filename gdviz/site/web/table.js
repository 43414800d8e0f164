// The editor of a table. It shows one page of rows at a time, since thousands of fields would freeze the browser.
import { button, element, onContentChange, setHidden, setText } from "../../views/web/dom.js";

const PAGE_ROWS = 50;
const PAGE_CELLS = 1000;

export function table(set) {
  let [names, isText, rows, first] = [[], [], [], 0];
  const pageRows = () => Math.max(1, Math.min(PAGE_ROWS, Math.floor(PAGE_CELLS / names.length)));
  const grid = element("table");
  const sheet = element("div.sheet", {}, grid);
  const place = element("span");
  const back = button("‹", () => showRows(first - pageRows()), { "aria-label": "Earlier rows", repeats: true });
  const on = button("›", () => showRows(first + pageRows()), { "aria-label": "Later rows", repeats: true });
  const pages = element("div.pages", {}, back, place, on);
  const add = button("Add a row", () => {
    rows.push(names.map(() => null));
    showRows(rows.length - 1);
    grid.querySelector("tr:last-child input").focus();
  });
  const columns = () => names.map((name, column) => [name, rows.map((row) => row[column])]);
  const apply = button("", () => set(columns()), { class: "primary" });

  function cell(index, column) {
    const field = element("input", {
      type: isText[column] ? "text" : "number",
      step: "any",
      value: rows[index][column],
      "aria-label": `${names[column]}, row ${index + 1}`,
      oninput: () => {
        const value = isText[column] ? field.value : field.valueAsNumber;
        rows[index][column] = field.value === "" ? null : value;
      },
    });
    return element("td", {}, field);
  }

  function line(index) {
    const remove = () => {
      rows.splice(index, 1);
      showRows(first);
    };
    const cells = names.map((_, column) => cell(index, column));
    const removal = button("×", remove, { "aria-label": `Remove row ${index + 1}` });
    return element("tr", {}, element("th", {}, String(index + 1)), ...cells, element("td", {}, removal));
  }

  // Shows the page that holds this row.
  function showRows(index) {
    const row = Math.max(0, Math.min(index, rows.length - 1));
    first = row - (row % pageRows());
    const end = Math.min(first + pageRows(), rows.length);
    const heads = ["", ...names, ""].map((name) => element("th", { scope: "col" }, name));
    const lines = Array.from({ length: end - first }, (_, i) => line(first + i));
    grid.replaceChildren(element("tr", {}, ...heads), ...lines);
    setText(place, `${first + 1}–${end} / ${rows.length}`);
    setHidden(pages, rows.length <= pageRows());
    [back.disabled, on.disabled] = [first === 0, end === rows.length];
  }

  // Edits stay until Python has another table, so a refusal loses none.
  const load = onContentChange((stored) => {
    const cells = stored.map(([, column]) => column);
    names = stored.map(([name]) => name);
    isText = cells.map((column) => column.some((value) => typeof value === "string"));
    rows = cells[0].map((_, index) => cells.map((column) => column[index]));
    showRows(0);
  });
  const show = ({ label, value }) => {
    setText(apply, label);
    load(value);
  };
  return { node: element("div", {}, sheet, element("footer", {}, add, pages, apply)), show };
}
