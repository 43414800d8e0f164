// A lesson's question, notes and buttons. Short notes stand under the question, and longer ones on a board
// beside the picture, where each line waits for its click.
import { button, element, iconButton, onChange, setHidden, setText, textBox, typeset } from "./dom.js";
import { homework } from "./homework.js";
import { notesWindow } from "./notes.js";

export function lesson(player) {
  const ask = textBox("div.gd-ask");
  const why = textBox("div.gd-why", { "aria-live": "polite" });
  const board = textBox("section.gd-board", { "aria-label": "Notes", "aria-live": "polite" });
  const title = element("p.gd-title");
  const back = iconButton("‹", "Back in the lesson", () => turn(-1));
  const next = button("", () => turn(1), { class: "gd-cure" });
  const script = button("Back to the script", () => player.turnPage(0));
  const nav = element("nav", { "aria-label": "Lesson" }, back, next, script, title);
  const form = homework(player);
  const node = element("header.gd-lesson", {}, ask.node, why.node, form.node, nav);
  const secondWindow = notesWindow(player, turn);
  let caption = null;
  let lines = 0; // how many lines of the notes are showing
  let turning = false; // another page has been asked for

  // The notes leave the room's screen for the second window, but a derivation is for the room.
  const roomNotes = () => (caption.revealed && (caption.derivation || !secondWindow.isOpen()) ? caption.notes : []);
  const waitingLines = () => (caption.atOnce ? 0 : Math.max(0, roomNotes().length - lines));
  const onBoard = () => Boolean(caption?.board && roomNotes().length);

  function turn(by) {
    if (!caption || (by > 0 && form.holdsReveal())) return;
    const staysOnPage = by > 0 ? waitingLines() > 0 : !caption.atOnce && roomNotes().length > 1 && lines > 1;
    // A click that overtakes the reveal would skip a whole derivation.
    const overtakes = by > 0 && turning && player.waiting && !caption.revealed && caption.derivation;
    if (staysOnPage) {
      lines += by;
      player.update();
    } else if (!overtakes) {
      turning = true;
      player.turnPage(by);
    }
  }

  // Takes in Python's caption. Only a reveal that follows its question starts at the first line.
  function follow(latest) {
    if (latest && (latest.title !== caption?.title || latest.beat !== caption?.beat))
      lines = latest.title === caption?.title && latest.revealed ? 1 : latest.notes.length;
    caption = latest;
    turning &&= player.waiting;
  }

  const write = ({ box, fit }, paragraphs) => {
    box.replaceChildren(...paragraphs.map((words) => element("p", {}, ...typeset(words))));
    fit();
  };
  const writeAll = onChange(() => {
    write(ask, [caption.question]);
    write(why, onBoard() ? [] : roomNotes());
    write(board, onBoard() ? roomNotes() : []);
  });

  function show(scene) {
    form.show(scene);
    setHidden(node, !caption);
    setHidden(board.node, !onBoard());
    secondWindow.show(caption, caption?.revealed ? roomNotes().length - waitingLines() : 0);
    if (!caption) return;
    writeAll(caption, secondWindow.isOpen());
    const waiting = waitingLines();
    // Lines still to come keep their place, so that the board holds still as it fills.
    for (const [i, line] of [...board.box.children].entries())
      line.classList.toggle("gd-waiting", i >= caption.notes.length - waiting);
    const ended = caption.last && !waiting;
    setText(title, caption.student ? `${caption.title} · ${caption.student}` : caption.title);
    setText(next, ended ? "The end" : waiting ? "Next line ›" : caption.revealed ? "Next ›" : "Reveal ›");
    next.disabled = ended || form.holdsReveal();
    back.disabled = caption.beat === 0;
    setHidden(script, !caption.strayed);
  }

  const toggleWindow = () => caption && secondWindow.toggle();
  return { node, board: board.node, follow, onBoard, show, turn, toggleWindow, focus: () => next.focus() };
}
