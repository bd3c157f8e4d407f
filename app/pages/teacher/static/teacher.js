// The server does not know the reader's time zone, so it writes dates in UTC.
const dayFormat = new Intl.DateTimeFormat(
  document.documentElement.lang === "en" ? "en-GB" : document.documentElement.lang,
  { dateStyle: "medium" },
);
for (const time of document.querySelectorAll("time")) {
  time.textContent = dayFormat.format(new Date(time.dateTime));
}
