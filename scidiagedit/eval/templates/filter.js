// The choice is kept in the address, so that it passes from page to page. Each page knows every page's counts.
const form = document.getElementById("filter");
const counts = JSON.parse(form.dataset.counts);
const pages = Object.keys(counts).sort((a, b) => a.length - b.length || a.localeCompare(b));

function show() {
  const chosen = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
  const kind = chosen.get("kind") ?? "", tier = chosen.get("tier") ?? "";
  const query = kind || tier ? `?${chosen}` : "";
  const count = (page, key = `${kind}|${tier}`) => counts[page][key] ?? 0;
  const total = key => pages.reduce((sum, page) => sum + count(page, key), 0);
  for (const task of document.querySelectorAll("article.task")) {
    const hasKind = !kind || JSON.parse(task.dataset.kinds).includes(kind);
    task.hidden = !hasKind || (tier !== "" && task.dataset.tier !== tier);
  }
  for (const link of document.querySelectorAll("nav a")) {
    link.href = `${link.dataset.page}${query}#tasks`;
    link.hidden = !count(link.dataset.page);
    link.querySelector("small").textContent = query && ` (${count(link.dataset.page)})`;
  }
  form.querySelector("output").value = query && `${total()} of ${total("|")} tasks`;
  const page = count(form.dataset.page) ? form.dataset.page : pages.find(each => count(each)) ?? form.dataset.page;
  return { page, query };
}

for (const select of form.querySelectorAll("select")) {
  select.value = new URLSearchParams(location.search).get(select.name) ?? "";
}
form.hidden = false;
form.addEventListener("change", () => {
  const { page, query } = show();
  if (page === form.dataset.page) history.replaceState(null, "", `${page}${query}#tasks`);
  else location.assign(`${page}${query}#tasks`);
});
addEventListener("pageshow", show);
show();
