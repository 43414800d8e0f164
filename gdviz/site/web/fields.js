// The controls that take a value. None checks it: Python does, and says what is wrong.
import { button, element, onContentChange, setHidden, setText } from "../../views/web/dom.js";
import { explain } from "../../views/web/tooltip.js";

// A field with its label above it, and a question mark if it has help.
function labelled(field, showValue, ...others) {
  const [name, mark] = [element("label"), element("span.help", {}, "?")];
  name.htmlFor = field.id = `field-${Math.random()}`;
  const caption = element("div.caption", {}, name, mark);
  const show = (control) => {
    setText(name, control.label);
    setHidden(caption, control.style === "unlabelled");
    setHidden(explain(mark, control.help), !control.help);
    field.setAttribute("aria-label", control.label);
    field.disabled = control.disabled;
    showValue(control);
  };
  return { node: element("div.field", {}, caption, ...others, field), show };
}

// What is being typed stays, whatever Python answers meanwhile. It is sent on Enter, or on leaving the field.
function typed(field, send) {
  let isTyping = false;
  const finish = () => {
    if (!isTyping) return;
    isTyping = false;
    send();
  };
  field.addEventListener("input", () => (isTyping = true));
  for (const type of ["change", "blur"]) field.addEventListener(type, finish);
  field.addEventListener("keydown", ({ key, ctrlKey, metaKey, isComposing }) => {
    if (key === "Enter" && !isComposing && (field.matches("input") || ctrlKey || metaKey)) finish();
  });
  return ({ value, placeholder }) => {
    field.placeholder = placeholder ?? "";
    if (!isTyping && field.value !== String(value ?? "")) field.value = value ?? "";
  };
}

function textField(field, set) {
  const show = typed(field, () => set(field.value));
  return labelled(field, show);
}

const LITERAL = { autocomplete: "off", autocapitalize: "off", autocorrect: "off", spellcheck: "false" };

export const text = (set) => textField(element("input", { type: "text", ...LITERAL }), set);
export const area = (set) => textField(element("textarea", { rows: 3 }), set);

export function integer(set) {
  const field = element("input", { type: "number" });
  const showValue = typed(field, () => set(field.value === "" ? null : field.valueAsNumber));
  return labelled(field, (control) => {
    [field.min, field.max] = control.bounds.map((bound) => bound ?? "");
    showValue(control);
  });
}

// Values need not be text, so the list holds only their titles. It is left alone while they stay the same.
function menu(choose) {
  let values = [];
  const field = element("select", { onchange: () => choose(values[field.selectedIndex]) });
  const showTitles = onContentChange((titles) =>
    field.replaceChildren(...titles.map((title) => element("option", {}, title))),
  );
  const show = (options, chosen) => {
    values = options.map(([value]) => value);
    showTitles(options.map(([, title]) => title));
    const index = values.indexOf(chosen);
    if (field.selectedIndex !== index) field.selectedIndex = index;
  };
  return { field, show };
}

export function select(set) {
  const { field, show } = menu(set);
  return labelled(field, ({ options, value }) => show(options, value));
}

export function multiselect(set) {
  let control = null;
  const chips = element("div.chips");
  const change = (value) => {
    showValue({ ...control, value });
    set(value);
  };
  const { field, show } = menu((added) => added !== null && change([...control.value, added]));
  const chip = ([value, title]) =>
    button(title, () => change(control.value.filter((other) => other !== value)), { "aria-label": `Remove ${title}` });
  const showChips = onContentChange((chosen) => chips.replaceChildren(...chosen.map(chip)));
  function showValue(latest) {
    control = latest;
    const titles = new Map(control.options);
    showChips(control.value.map((value) => [value, titles.get(value)]));
    const unchosen = control.options.filter(([value]) => !control.value.includes(value));
    show([[null, control.placeholder ?? ""], ...unchosen], null);
  }
  return labelled(field, showValue, chips);
}

export function checkbox(set) {
  const field = element("input", { type: "checkbox", onchange: () => set(field.checked) });
  const { node, show } = labelled(field, ({ value }) => (field.checked = Boolean(value)));
  node.classList.add("tick");
  return { node, show };
}

// A file can be dropped anywhere on the page. The field is emptied, so that the same file can be chosen again.
export function file(set) {
  const field = element("input", { type: "file" });
  const hint = element("span");
  const node = element("label", {}, field, element("b", {}, "Upload"), hint);
  field.addEventListener("change", () => {
    if (field.files.length) set(field.files[0]);
    field.value = "";
  });
  const onFiles = (type, act) =>
    window.addEventListener(type, (event) => {
      if (!node.isConnected || !event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      node.classList.toggle("over", type === "dragover");
      act?.(event.dataTransfer.files);
    });
  onFiles("dragover");
  onFiles("dragleave");
  onFiles("drop", (files) => files.length && set(files[0]));
  const show = ({ label }) => {
    field.setAttribute("aria-label", label);
    setText(hint, label);
  };
  return { node, show };
}
