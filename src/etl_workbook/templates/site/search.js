// Find the sections that hold every word typed. Each script in words/ adds one page to `pages`.

const pages = [];
const MOST_SHOWN = 50;
const EXCERPT = 200; // characters

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children); // text stays text
  return made;
}

const escaped = (word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
const count = (text, pattern) => text.match(pattern)?.length ?? 0;

// A heading counts for more than the text, and one that is the very words typed comes first.
function find(words) {
  const patterns = words.map((word) => new RegExp(escaped(word), "gi"));
  const phrase = words.join(" ").toLowerCase();
  const found = [];
  for (const { page, title, sections } of pages) {
    for (const [anchor, heading, text] of sections) {
      const scores = patterns.map((word) => 10 * Math.min(count(heading, word), 1) + Math.min(count(text, word), 12));
      if (scores.includes(0)) continue;
      let score = scores.reduce((sum, one) => sum + one);
      if (heading.toLowerCase() === phrase) score += 100;
      if (`${heading} ${text}`.toLowerCase().includes(phrase)) score += 10;
      if (!page.startsWith("docs/")) score += 5;
      found.push({ page, title, anchor, heading, text, score });
    }
  }
  return found.sort((one, other) => other.score - one.score);
}

function marked(text, anyWord) {
  return text.split(anyWord).map((piece, place) => (place % 2 ? element("mark", piece) : piece));
}

function excerpt(text, anyWord) {
  const first = text.search(anyWord);
  const start = first > EXCERPT / 2 ? Math.min(text.indexOf(" ", first - EXCERPT / 3) + 1, first) : 0;
  const end = start + EXCERPT;
  return (start ? "… " : "") + (end < text.length ? text.slice(start, end).replace(/ \S*$/, "") + " …" : text.slice(start));
}

function result({ page, title, anchor, heading, text }, anyWord) {
  const link = element("a", ...marked(heading || title, anyWord));
  link.href = `${page.split("/").map(encodeURIComponent).join("/")}#${anchor}`;
  const where = heading && heading !== title ? title : "";
  return element("li", element("small", where), link, element("p", ...marked(excerpt(text, anyWord), anyWord)));
}

function show(query) {
  const words = query.split(/\s+/).filter(Boolean);
  const found = words.length ? find(words) : [];
  const anyWord = new RegExp(`(${words.map(escaped).join("|")})`, "i");
  document.querySelector(".results").replaceChildren(...found.slice(0, MOST_SHOWN).map((one) => result(one, anyWord)));
  let status = `${found.length} ${found.length === 1 ? "result" : "results"} for “${words.join(" ")}”.`;
  if (found.length > MOST_SHOWN) status += ` These are the best ${MOST_SHOWN}.`;
  if (!found.length) status += " Try fewer words, or a part of one.";
  document.querySelector("[role=status]").textContent = words.length ? status : "Type a word in the box above.";
}

addEventListener("DOMContentLoaded", () => {
  const box = document.querySelector("input[name=q]");
  box.value = new URLSearchParams(location.search).get("q") ?? "";
  box.addEventListener("input", () => {
    show(box.value);
    history.replaceState(null, "", `?q=${encodeURIComponent(box.value)}`); // so that Back returns to these results
  });
  show(box.value);
  if (!box.value) box.focus();
});
