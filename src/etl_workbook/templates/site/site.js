// The choice of theme, and a side bar that starts at the page being read. The pages read well without them.

const root = document.documentElement;
const remembered = (use) => {
  try {
    use(localStorage);
  } catch {} // a browser may keep nothing for a page that is opened from a file
};
remembered((store) => (root.dataset.theme = store.workbookTheme ?? ""));

addEventListener("DOMContentLoaded", () => {
  document.querySelector("button.theme").addEventListener("click", () => {
    const now = root.dataset.theme || (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
    root.dataset.theme = now === "dark" ? "light" : "dark";
    remembered((store) => (store.workbookTheme = root.dataset.theme));
  });

  const side = document.querySelector("nav.side");
  side.scrollTop = (side.querySelector("[aria-current]")?.offsetTop ?? 0) - 120;
});
