// Counts the chapters ticked, and searches a long list. The form works without this.

const picker = document.querySelector(".picker");
const search = document.getElementById("search");
const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

function count() {
  const ticked = picker.querySelectorAll("[name=chapter]:checked").length;
  document.getElementById("count").textContent = ticked || "";
}

if (picker) {
  picker.addEventListener("change", count);
  addEventListener("pageshow", count);
}

if (search) {
  const chapters = [...picker.querySelectorAll(".chapter")].map((label) => {
    const shelf = label.closest(".shelf").dataset.words ?? "";
    return [label, plain(`${(label.querySelector("b") ?? label).textContent} ${shelf}`)];
  });
  search.hidden = false;
  search.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
  search.addEventListener("input", () => {
    const words = plain(search.value).split(/\s+/).filter(Boolean);
    for (const [label, text] of chapters) label.hidden = !words.every((w) => text.includes(w));
    for (const shelf of picker.querySelectorAll(".shelf")) {
      shelf.hidden = !shelf.querySelector(".chapter:not([hidden])");
      if (shelf.matches("details")) shelf.open = words.length || shelf.querySelector(":checked");
    }
    const status = document.getElementById("no-match");
    status.textContent = chapters.every(([label]) => label.hidden) ? status.dataset.text : "";
  });
}
