const form = document.querySelector("form");
const status = form.querySelector("[role=status]");
const radios = [...form.querySelectorAll("[type=radio]")];
const saved = radios.map((radio) => radio.defaultChecked).join();
const savedStatus = status.textContent;
const chosen = () => radios.map((radio) => radio.checked).join();

// Choices that are not saved yet outlast a reload, a step back, and a server that is away. They are kept under the
// answer that they would replace, so they never cover a later one.
const draft = `${location.pathname} ${saved}`;
sessionStorage.getItem(draft)?.split(",").forEach((checked, at) => (radios[at].checked = checked === "true"));
for (const key of Object.keys(sessionStorage)) {
  if (key !== draft && key.startsWith(`${location.pathname} `)) sessionStorage.removeItem(key);
}
function remember() {
  sessionStorage.setItem(draft, chosen());
  status.textContent = chosen() === saved ? savedStatus : "Not saved yet.";
}
remember();
form.addEventListener("change", remember);

// A link to another comparison first saves a whole new answer. An unchanged one is not sent, as another tab may have
// corrected it since.
for (const link of document.querySelectorAll("[data-place]")) {
  link.addEventListener("click", (event) => {
    if (chosen() === saved || !form.checkValidity()) return;
    event.preventDefault();
    form.elements.then.value = link.getAttribute("href");
    form.requestSubmit();
    form.elements.then.value = "";
  });
}

// The browser's own buttons save nothing, and the study does not come back to an answered comparison by itself.
let sending = false;
form.addEventListener("submit", () => (sending = true));
addEventListener("beforeunload", (event) => {
  if (savedStatus && chosen() !== saved && !sending) event.preventDefault();
});
addEventListener("pageshow", (event) => event.persisted && location.reload());

const marks = document.querySelectorAll(".mark");
for (const mark of marks) mark.addEventListener("change", () => marks.forEach((each) => (each.checked = mark.checked)));
