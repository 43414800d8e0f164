// When the visitor's work is written to store.js, and read from it again. Python's half is session/keeping.py.
import { forget, keep, keepTyping, keptEntries, keptTyping } from "./store.js";

const holdsAny = (slots) => Object.values(slots).some(Boolean);

export const hasKeptWork = () => holdsAny(keptEntries()) || holdsAny(keptTyping());

// `send` takes an action to Python, and `onStored` is called whenever a write has ended.
export function workKeeper(player, { send, onStored, signal }) {
  let writes = 0; // under way
  let hasWarned = false;

  async function store({ kept, items, forget: forgetting }) {
    if (!forgetting && !holdsAny(kept) && !holdsAny(keptEntries())) return;
    writes += 1;
    try {
      if (forgetting) {
        await forget();
        send({ do: "forgotten" });
      }
      const keys = await keep(kept, items);
      if (keys.length) send({ do: "send_items", keys });
    } catch {
      if (!hasWarned) player.tell("This browser cannot keep your work, so a reload would lose it. Save it as a file.");
      hasWarned = true;
    }
    writes -= 1;
    onStored();
  }

  // What is typed into the lesson form, if the cursor is there.
  function typingNow() {
    const label = document.activeElement?.getAttribute("aria-label");
    return player.head?.draftFields.includes(label) ? { [label]: document.activeElement.value } : {};
  }

  document.addEventListener("input", () => keepTyping({ ...keptTyping(), ...typingNow() }), { signal });

  return {
    get busy() {
      return writes > 0;
    },
    save(head) {
      store(head);
      keepTyping(typingNow());
    },
  };
}
