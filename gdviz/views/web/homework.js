// The form under a question, for the student's ID or the answer to a goal. Python checks both.
import { element, setHidden, setText } from "./dom.js";

export function homework(player) {
  const [name, input] = [element("span"), element("input", { type: "text", maxlength: 100, spellcheck: "false" })];
  const label = element("label", {}, name, " ", input);
  const submit = element("button", { type: "submit" });
  const message = element("p", { role: "status", "aria-label": "Goal" });
  const node = element("form.gd-homework", { onsubmit }, label, submit, message);
  let page = null;

  const needsId = () => player.online && player.head.lesson?.student === "";

  function onsubmit(event) {
    event.preventDefault();
    if (needsId()) player.send({ do: "student", id: input.value });
    else player.setView({ answer: input.value });
    input.blur(); // so that the keys turn the page again
  }

  function show({ head: { lesson, view } }) {
    const goal = lesson?.goal;
    setHidden(node, !goal && !needsId());
    if (node.hidden) return;
    const shownPage = `${lesson.beat} ${lesson.student}`;
    if (page !== shownPage) input.value = needsId() ? "" : view.answer;
    page = shownPage;
    for (const part of [label, submit]) setHidden(part, !player.online || !(needsId() || goal.typed));
    setText(name, needsId() ? "Student ID" : "Your answer");
    setText(submit, needsId() ? "Start" : "Check");
    if (needsId()) setText(message, "Your ID chooses your data.");
    else setText(message, player.online ? goal.message : "This file cannot check an answer.");
    message.dataset.met = needsId() ? null : goal.met;
  }

  // The reveal waits for an attempt, right or wrong.
  const holdsReveal = () => needsId() || (player.online && player.head.lesson?.goal?.met === null);
  return { node, show, holdsReveal };
}
