// Some browsers bring a page back from memory despite no-store, even after signing out.
addEventListener("pageshow", (event) => {
  if (event.persisted) location.reload();
});
