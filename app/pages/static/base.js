// Some browsers bring a page back from memory despite no-store, even after signing out.
addEventListener("pageshow", (event) => {
  if (event.persisted) location.reload();
});

// A formula, table or listing that scrolls must be within the keyboard's reach in Safari too.
addEventListener("load", async () => {
  await document.fonts.ready;
  for (const box of document.querySelectorAll(".rich, .rich :is(math, table, pre)")) {
    const scrolls = getComputedStyle(box).overflowX === "auto";
    if (scrolls && box.scrollWidth > box.clientWidth) box.setAttribute("tabindex", "0");
  }
});
