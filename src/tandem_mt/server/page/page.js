const FLAGS = {
  repetition: "A repetition was cut out.",
  too_short: "Part of the text may be missing.",
  unfinished: "The translation was cut off at its length limit.",
  split: "A long sentence was translated in pieces.",
  repaired: "A number, tag or term had to be put back, perhaps in the wrong place.",
};
const PAUSE_MS = 150;

const [source, target, swap, text, translation, flags, others, alternatives, error, keyField, key] = [
  "source", "target", "swap", "text", "translation", "flags", "others", "alternatives", "error", "key-field", "key",
].map((id) => document.getElementById(id));

const languages = new Map((await (await fetch("languages")).json()).map((language) => [language.code, language]));
let timer, pending;

function offer(select, codes, chosen) {
  select.replaceChildren(...codes.map((code) => new Option(languages.get(code).name, code, false, code === chosen)));
}

function choose(from, to) {
  offer(source, [...languages.keys()].filter((code) => languages.get(code).targets.length), from);
  offer(target, languages.get(source.value).targets, to);
  swap.disabled = !languages.get(target.value).targets.includes(source.value);
  swap.title = swap.disabled ? "This server does not translate the other way" : "Swap the languages";
  [text.lang, translation.lang, alternatives.lang] = [source.value, target.value, target.value];
  translate();
}

function list(element, lines) {
  element.replaceChildren(...lines.map((textContent) => Object.assign(document.createElement("li"), { textContent, dir: "auto" })));
}

function show(reply) {
  translation.textContent = reply.translatedText ?? "";
  list(flags, (reply.flags ?? []).map((flag) => FLAGS[flag] ?? flag));
  list(alternatives, reply.alternatives ?? []);
  others.hidden = !reply.alternatives?.length;
  error.textContent = reply.error ?? "";
}

async function translate() {
  pending?.abort();
  if (!text.value.trim()) return show({});
  const { signal } = (pending = new AbortController());
  const body = JSON.stringify({ q: text.value, source: source.value, target: target.value, alternatives: 3, api_key: key.value });
  try {
    const response = await fetch("translate", { method: "POST", headers: { "Content-Type": "application/json" }, body, signal });
    if (response.status === 403) keyField.hidden = false;
    show(await response.json());
  } catch {
    if (!signal.aborted) show({ error: "The server does not answer." });
  }
}

for (const field of [text, key]) {
  field.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(translate, PAUSE_MS);
  });
}
for (const select of [source, target]) select.addEventListener("change", () => choose(source.value, target.value));
swap.addEventListener("click", () => {
  text.value = translation.textContent || text.value;
  choose(target.value, source.value);
});
choose();
