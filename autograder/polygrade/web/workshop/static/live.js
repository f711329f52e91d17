// The server renders the whole page; this fetches it again and again and applies the difference.
const PAUSE_MS = 250;
const TIMEOUT_MS = 5000;
const HOLD_MS = 700;
const notice = document.getElementById("notice");

let heldUntil = 0;

const address = new URL(location);
address.searchParams.delete("token");
history.replaceState(null, "", address);

// Nodes that stay keep their focus, and a click that has begun on one still lands.
function patch(shown, fresh) {
  if (shown.isEqualNode(fresh)) return;
  if (!(shown instanceof Element) || shown.nodeName !== fresh.nodeName || shown.id !== fresh.id) {
    shown.replaceWith(fresh);
    return;
  }
  for (const name of shown.getAttributeNames()) {
    if (!fresh.hasAttribute(name)) shown.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (shown.getAttribute(name) !== value) shown.setAttribute(name, value);
  }
  const after = [...fresh.childNodes];
  dropGoneRows(shown, after);
  const before = [...shown.childNodes];
  after.forEach((node, i) => (before[i] ? patch(before[i], node) : shown.append(node)));
  before.slice(after.length).forEach((node) => node.remove());
}

// Without this, one row leaving would shift, and so replace, every row below it.
function dropGoneRows(list, freshRows) {
  if (!list.matches("ol, ul")) return;
  const staying = new Set(freshRows.map((row) => row.id));
  for (const row of list.querySelectorAll(":scope > [id]")) {
    if (staying.has(row.id)) continue;
    if (row.nextSibling instanceof Text) row.nextSibling.remove();
    row.remove();
  }
}

async function refresh() {
  let trouble = "The room does not answer, so this page is out of date. Trying again…";
  try {
    const response = await fetch(location, { signal: AbortSignal.timeout(TIMEOUT_MS) });
    if (response.ok) {
      const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
      if (performance.now() >= heldUntil) {
        patch(document.querySelector("main"), fresh.querySelector("main"));
      }
      document.title = fresh.title;
      trouble = "";
    } else if (response.status === 403) {
      trouble = "This is another room now. Open the link that the command printed.";
    }
  } finally {
    if (notice.textContent !== trouble) notice.textContent = trouble;
    notice.hidden = !trouble;
    setTimeout(() => refresh().catch(() => {}), PAUSE_MS);
  }
}

document.addEventListener("click", async ({ target, detail: clicks }) => {
  const button = target.closest("button[data-action]");
  if (!button || clicks > 1) return;
  const { action, message, confirm: question } = button.dataset;
  if (question && !confirm(question)) return;
  // A row that is about to go stays for a moment, so a second tap cannot land on the next one.
  const row = button.closest("li");
  if (row) {
    button.disabled = true;
    row.classList.add("going");
    heldUntil = performance.now() + HOLD_MS;
  }
  const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: message };
  const response = await fetch(`board/${action}`, request).catch(() => null);
  if (!response?.ok) alert("The room did not take that. Try again.");
});

refresh();
