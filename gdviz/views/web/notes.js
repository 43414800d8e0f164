// The lecturer's second window: this step's question and notes, and the next question.
import { button, element, onChange, typeset } from "./dom.js";
import { addKeys } from "./keys.js";

export function notesWindow(player, turn) {
  let opened = null;
  let content = null;
  const isOpen = () => Boolean(opened && !opened.closed);
  const close = () => opened?.close();
  const { signal } = player.alive;
  signal.addEventListener("abort", close);
  window.addEventListener("pagehide", close, { signal });

  function open() {
    opened = window.open("", "_blank", "popup,width=720,height=640");
    if (!opened) return player.tell("The browser blocked the second window. Allow pop-ups for this page.");
    const { document: page } = opened;
    page.title = "gdviz notes";
    page.head.append(element("base", { href: document.baseURI }));
    for (const sheet of document.querySelectorAll("style, link[rel=stylesheet]"))
      page.head.append(sheet.cloneNode(true));
    content = element("div");
    const buttons = element(
      "nav",
      {},
      button("‹ Back", () => turn(-1)),
      button("Next ›", () => turn(1), { class: "gd-cure" }),
    );
    page.body.className = "gd-notes-window";
    page.body.replaceChildren(element("main.gd.gd-notes", {}, content, buttons));
    addKeys(player, page, signal);
    opened.addEventListener("pagehide", () => {
      opened = null;
      player.update();
    });
    player.update();
  }

  const write = onChange((caption, linesShown, place) => {
    const paragraph = (tag, words) => element(tag, {}, ...typeset(words));
    const isAhead = (i) => !caption.revealed || (caption.derivation && i >= linesShown);
    place.replaceChildren(
      element("p.gd-title", {}, `${caption.title} · ${caption.revealed ? "revealed" : "not yet revealed"}`),
      paragraph("h1", caption.question),
      ...caption.notes.map((words, i) => paragraph(isAhead(i) ? "p.gd-ahead" : "p", words)),
      element("p.gd-title", {}, caption.next ? "Next question" : "This is the last step."),
      paragraph("h2", caption.next ?? []),
    );
  });

  function show(caption, linesShown) {
    if (!isOpen()) return;
    if (!caption) return close();
    content.parentElement.style.cssText = `${player.root.style.cssText} font-size: 20px;`; // the page's theme
    write(caption, linesShown, content);
  }

  return { isOpen, show, toggle: () => (isOpen() ? close() : open()) };
}
