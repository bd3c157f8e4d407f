// Keeps an unsent answer through a reload. The form works without this.

const form = document.getElementById("question");
const fields = [...form.querySelectorAll("input:not([type=hidden]), select")];
const isTicked = (field) => field.type === "radio" || field.type === "checkbox";

function saveDraft() {
  const values = fields.map((field) => (isTicked(field) ? field.checked : field.value));
  history.replaceState(values, "");
}

if ("sent" in form.dataset) {
  saveDraft(); // which also stops Reload and Back from asking to send the form again
} else {
  history.state?.forEach((value, index) => {
    fields[index][isTicked(fields[index]) ? "checked" : "value"] = value;
  });
}

// Safari allows a page only 100 changes of history in 10 seconds.
let pending;
form.addEventListener("input", () => {
  clearTimeout(pending);
  pending = setTimeout(saveDraft, 120);
});
form.addEventListener("change", saveDraft);
form.addEventListener("submit", () => clearTimeout(pending));

// Enter moves on to the next empty blank, and checks the answer once there is none.
const blanks = [...form.querySelectorAll(".blank .field")];
form.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing || !event.target.matches(".blank input")) return;
  const empty = blanks.find((blank) => !blank.value);
  if (empty && empty !== event.target) {
    event.preventDefault();
    empty.focus();
  }
});

// On a phone, the keyboard would cover the question.
if (matchMedia("(pointer: fine)").matches && !("sent" in form.dataset)) {
  blanks[0]?.focus({ preventScroll: true });
}
