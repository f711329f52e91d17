const name = document.getElementById("name");

// A JSON string is a Python string too, whatever quotes the name holds.
name.addEventListener("input", () => {
  const quoted = JSON.stringify(name.value.trim() || name.placeholder);
  document.getElementById("quoted-name").textContent = quoted;
});

for (const block of document.querySelectorAll("pre")) {
  const button = Object.assign(document.createElement("button"), { textContent: "Copy" });
  button.addEventListener("click", () => {
    // navigator.clipboard is missing on plain HTTP, which is how most rooms run.
    getSelection().selectAllChildren(block.querySelector("code"));
    document.execCommand("copy");
  });
  block.append(button);
}
