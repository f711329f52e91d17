// The dialog in which a rubric item or a saved comment is made, changed or deleted.
import { counted, element, points } from "./marking_card.js";

const dialog = document.getElementById("editor");
const form = dialog.querySelector("form");
const { text, effect, points: worth } = form.elements;
const [retire, remove] = document.querySelectorAll("#removal button");
const [trouble, usesLine] = ["editor-trouble", "uses"].map((id) => document.getElementById(id));

// A comma is a decimal point too. Empty is null, and anything else that is no number is NaN.
export function number(typed) {
  const plain = typed.trim().replace(",", ".");
  if (!plain) return null;
  return /^[+-]?(\d+\.?\d*|\.\d+)$/.test(plain) ? Number(plain) : NaN;
}

const showWorth = () => (document.getElementById("worth").hidden = effect.value === "comment");
effect.onchange = showWorth;
document.getElementById("cancel").onclick = () => dialog.close();

function typedEntry(seen, most) {
  if (effect.value === "comment") return { text: text.value, effect: "comment", points: 0 };
  const value = number(worth.value);
  if (value === null || Number.isNaN(value)) throw new Error("Give its points as a number, such as 1.5.");
  const staysFull = seen?.points === null && value === most;
  return { text: text.value, effect: value < 0 ? "takes" : effect.value, points: staysFull ? null : Math.abs(value) };
}

async function showUses(seen, site) {
  const { uses } = await site.uses(seen);
  const link = element("a", { href: site.reviewOf(seen) }, counted(uses, "answer"));
  usesLine.replaceChildren(...(uses ? ["A change here changes the marks of ", link, "."] : ["No answer has it yet."]));
  remove.textContent = uses ? "Delete it, and take it off those marks" : "Delete it";
  remove.dataset.confirm = uses
    ? `Take this off ${counted(uses, "answer")}? Any that it leaves without a mark must be marked again.`
    : "";
  [retire.hidden, remove.hidden] = [!uses || seen.is_retired, false];
}

// `seen` is null for a new one.
export function editEntry(seen, most, site) {
  const complain = (error) => Object.assign(trouble, { hidden: false, textContent: error.message });
  document.getElementById("editor-title").textContent = seen ? "Change this item" : "New item or comment";
  text.value = seen?.text ?? "";
  effect.value = seen?.effect ?? "gives";
  worth.value = seen ? points(seen.points ?? most) : "";
  trouble.hidden = retire.hidden = remove.hidden = true;
  document.getElementById("removal").hidden = !seen;
  usesLine.replaceChildren();
  showWorth();
  if (seen) showUses(seen, site).catch(complain);
  let isSending = false;
  form.onsubmit = async (event) => {
    event.preventDefault();
    event.stopPropagation();
    const { value: wish, dataset } = event.submitter;
    if (isSending || (dataset.confirm && !confirm(dataset.confirm))) return;
    isSending = true;
    try {
      let entry = wish === "save" ? typedEntry(seen, most) : null;
      if (wish === "retire") entry = { ...seen, is_retired: true };
      await site.change(seen, entry);
      dialog.close();
    } catch (error) {
      complain(error);
      // The marker has now been told of the other change, and may go on from it.
      if (error.status === 409) seen = (await site.latest(seen)) ?? seen;
      if (error.status === 409) trouble.append(` It now reads “${seen.text}”, with ${points(seen.points ?? most)} points.`);
    }
    isSending = false;
  };
  dialog.showModal();
}
