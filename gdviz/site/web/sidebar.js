// Draws the controls that session/controls/control.py describes. Each keeps its nodes, and so its focus and scroll.
import { button, element, setText } from "../../views/web/dom.js";
import { addTooltip } from "../../views/web/tooltip.js";
import { area, checkbox, file, integer, multiselect, select, text } from "./fields.js";
import { table } from "./table.js";

const COPIED_FOR = 1500; // milliseconds

// A drawing takes `set(value)` and `setAny(id, value)`. It returns its node, and a `show(control)` that updates it.
export const DRAWINGS = {
  select,
  multiselect,
  text,
  area,
  integer,
  checkbox,
  file,
  table,
  button: pushButton,
  note,
  link,
  image,
  group,
  row: group,
  section,
  dialog,
  toggle,
};

// Returns the function that shows a list of controls. `setAny(id, value)` is called with each change.
export function sidebar(root, setAny) {
  const list = element("div.list");
  root.append(list);
  addTooltip(root);
  return listIn(list, setAny);
}

function listIn(parent, setAny) {
  let drawn = new Map();
  return (controls) => {
    const before = drawn;
    drawn = new Map();
    for (const control of controls) {
      let key = `${control.type} ${control.id || control.label}`;
      while (drawn.has(key)) key += "+";
      drawn.set(key, before.get(key) ?? DRAWINGS[control.type]((value) => setAny(control.id, value), setAny));
    }
    for (const [key, { node }] of before) if (!drawn.has(key)) node.remove();
    [...drawn.values()].forEach(({ node, show }, i) => {
      if (parent.children[i] !== node) parent.insertBefore(node, parent.children[i] ?? null);
      Object.assign(node.dataset, { type: controls[i].type, style: controls[i].style });
      show(controls[i]);
    });
  };
}

function labelButton(node, { label, help, disabled }) {
  setText(node.lastChild, label);
  Object.assign(node, { title: help ?? "", disabled });
}

function pushButton(set) {
  const picture = element("img", { alt: "" });
  const node = button(element("span"), () => set(true));
  const show = (control) => {
    labelButton(node, control);
    if (control.style !== "tile" || picture.src === control.value) return;
    picture.src = control.value;
    node.prepend(picture);
  };
  return { node, show };
}

function note() {
  const node = element("p");
  return { node, show: ({ value }) => setText(node, value) };
}

function link() {
  const address = element("input", { readonly: "", "aria-label": "Link", onfocus: () => address.select() });
  const copy = button("Copy", async () => {
    await navigator.clipboard.writeText(address.value);
    setText(copy, "Copied");
    setTimeout(() => setText(copy, "Copy"), COPIED_FOR);
  });
  return { node: element("div", {}, address, copy), show: ({ value }) => (address.value = value) };
}

function image() {
  const node = element("img");
  return { node, show: ({ value, label }) => Object.assign(node, { src: value, alt: label }) };
}

function group(_, setAny) {
  const [heading, list] = [element("h3"), element("div.list")];
  const showChildren = listIn(list, setAny);
  const show = ({ label, children }) => {
    setText(heading, label);
    showChildren(children);
  };
  return { node: element("div", {}, heading, list), show };
}

// It already holds its controls, so it opens at once, even while Python is loading or busy.
function section(set, setAny) {
  const [summary, list] = [element("summary"), element("div.list")];
  const node = element("details", {}, summary, list);
  const showChildren = listIn(list, setAny);
  let isOpen = false;
  node.addEventListener("toggle", () => {
    if (node.open === isOpen) return;
    isOpen = node.open;
    set(isOpen);
  });
  const show = ({ label, value, children }) => {
    if (isOpen !== value) node.open = isOpen = value;
    setText(summary, label);
    showChildren(children);
  };
  return { node, show };
}

function toggle(set, setAny) {
  const [box, list] = [checkbox(set), element("div.list")];
  const showChildren = listIn(list, setAny);
  box.node.querySelector("input").setAttribute("role", "switch");
  const show = (control) => {
    box.show(control);
    showChildren(control.children);
  };
  return { node: element("div.list", {}, box.node, list), show };
}

function dialog(set, setAny) {
  const [title, list] = [element("h2"), element("div.list")];
  const showChildren = listIn(list, setAny);
  const change = (isOpen) => {
    if (isOpen) box.showModal();
    else box.close();
    set(isOpen);
  };
  const opener = button(element("span"), () => change(true));
  const close = button("×", () => change(false), { "aria-label": "Close" });
  // The role is spelled out, since the player's keys look for it.
  const box = element("dialog", { role: "dialog" }, element("div", {}, element("header", {}, title, close), list));
  box.addEventListener("cancel", () => set(false));
  box.addEventListener("pointerdown", (event) => event.target === box && change(false));
  const show = (control) => {
    labelButton(opener, control);
    opener.dataset.style = control.style;
    setText(title, control.label);
    box.setAttribute("aria-label", control.label);
    box.classList.toggle("large", control.large);
    showChildren(control.children);
    if (!control.value) box.close();
    else if (!box.open) box.showModal();
  };
  return { node: element("div", {}, opener, box), show };
}
