// The page's style sheet and script. Neither holds any text from a profile.
#pragma once

namespace ferry {

inline constexpr const char *page_style = R"(
:root {
  color-scheme: light dark;
  --page: #fff; --panel: #f6f8fa; --rule: #d0d7de; --text: #1f2328; --faint: #59636e;
  --accent: #0b5cd5; --good: #1a7f37;
}
.heat0 { --line: #8c959f; --fill: #f6f8fa; }
.heat1 { --line: #b08800; --fill: #fff8dc; }
.heat2 { --line: #d9640a; --fill: #ffe8cc; }
.heat3 { --line: #c62828; --fill: #ffdcd7; }
@media (prefers-color-scheme: dark) {
  :root {
    --page: #0d1117; --panel: #161b22; --rule: #30363d; --text: #e6edf3; --faint: #9da7b3;
    --accent: #6cb0ff; --good: #56d364;
  }
  .heat0 { --line: #6e7681; --fill: #161b22; }
  .heat1 { --line: #c9a227; --fill: #2b2611; }
  .heat2 { --line: #f0883e; --fill: #3a2412; }
  .heat3 { --line: #ff6b63; --fill: #45191a; }
}
* { box-sizing: border-box; }
body {
  max-width: 1500px; margin: 0 auto; padding: 16px 24px 40px; overflow-wrap: anywhere;
  font: 15px/1.45 system-ui, sans-serif; color: var(--text); background: var(--page);
}
h1 { font-size: 22px; margin: 0 0 10px; }
h2 { font-size: 17px; margin: 22px 0 8px; }
p { margin: 6px 0; }
code, pre { font: 13px/1.45 ui-monospace, monospace; }
pre { margin: 6px 0; white-space: pre-wrap; user-select: all; }
dl { display: grid; grid-template-columns: max-content 1fr; gap: 2px 16px; margin: 0; }
dd { margin: 0; }
header { align-items: start; }
dt, th, .faint { color: var(--faint); }
.faint { font-size: 13px; }
.columns { display: grid; grid-template-columns: minmax(0, 2fr) minmax(0, 3fr); gap: 0 24px; }
#next, .sequence {
  padding: 8px 14px; margin-bottom: 10px; border: 1px solid var(--rule); border-radius: 6px;
  background: var(--panel);
}
#next { border-left: 4px solid var(--good); }
.sequence { cursor: pointer; }
.sequence button {
  padding: 0; border: 0; background: none; color: inherit; font: inherit; font-weight: 600;
  text-align: left; cursor: inherit;
}
.sequence.chosen { border-color: var(--accent); box-shadow: 0 0 0 1px var(--accent); }
.sequence ol { margin: 6px 0; padding-left: 28px; font-size: 13px; }
.sequence li code { margin-right: 6px; }
.sequence p { font-size: 14px; }
.sequence b { color: var(--good); }
.sequence .nothing b { color: var(--faint); }
#drawing { position: sticky; top: 0; align-self: start; }
#graph {
  display: flex; flex-wrap: wrap; gap: 16px;
  max-height: calc(100vh - 120px); overflow: auto; padding: 8px; border: 1px solid var(--rule);
  border-radius: 6px;
}
#graph svg { flex: none; margin: auto; }
#graph .graph > polygon { fill: none; stroke: none; }
#graph text { fill: var(--text); }
#graph .edge text { white-space: pre; stroke: var(--page); stroke-width: 3px; paint-order: stroke; }
#graph .node text { fill: var(--faint); }
#graph .node text:first-of-type { fill: var(--text); font-weight: 600; }
#graph .node path, #graph .edge path, #graph .edge polygon { stroke: var(--line); }
#graph .node path { fill: var(--fill); }
#graph .edge polygon { fill: var(--line); }
#graph.choosing :is(.node, .edge):not(.chosen) { opacity: 0.25; }
.scroller { overflow-x: auto; }
table { width: 100%; min-width: 760px; border-collapse: collapse; }
th { font-size: 12px; }
th, td { padding: 4px 10px; border-bottom: 1px solid var(--rule); text-align: left; }
.number { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums; }
td:first-child { white-space: nowrap; }
@media (max-width: 900px) {
  .columns { display: block; }
  #drawing { position: static; }
}
)";

inline constexpr const char *page_script = R"(
const graph = document.getElementById('graph');
const cards = [...document.querySelectorAll('.sequence')];

// A large graph shrinks while it stays legible, and then scrolls.
for (const svg of graph.children) {
  const width = svg.width.baseVal.value;
  const fitting = `min(100%, (100vh - 140px) * ${width / svg.height.baseVal.value})`;
  svg.style.width = `clamp(${0.75 * width}px, ${fitting}, ${width}px)`;
  svg.style.height = 'auto';
}

function reveal(shapes) {
  const boxes = shapes.map(shape => shape.getBoundingClientRect());
  const frame = graph.getBoundingClientRect();
  const least = side => Math.min(...boxes.map(box => box[side]));
  const most = side => Math.max(...boxes.map(box => box[side]));
  const margin = (room, size) => Math.max(12, (room - size) / 2);
  graph.scrollBy(least('left') - frame.left - margin(frame.width, most('right') - least('left')),
                 least('top') - frame.top - margin(frame.height, most('bottom') - least('top')));
}

const shapesOf = card => [...graph.querySelectorAll('.' + card.id)];

function choose(card) {
  document.querySelectorAll('.chosen').forEach(each => each.classList.remove('chosen'));
  cards.forEach(each => each.querySelector('button').ariaPressed = each === card);
  graph.classList.toggle('choosing', Boolean(card));
  if (card)
    [card, ...shapesOf(card)].forEach(each => each.classList.add('chosen'));
}

for (const card of cards)
  card.addEventListener('click', () => {
    choose(card.classList.contains('chosen') ? null : card);
    reveal(shapesOf(card));
  });

graph.addEventListener('click', event => {
  const shape = event.target.closest('.node, .edge');
  const card = shape && cards.find(each => shape.classList.contains(each.id));
  choose(card);
  card?.scrollIntoView({block: 'nearest'});
});

// Graphviz's own tooltips are only the nodes' ids.
for (const title of graph.querySelectorAll('title'))
  title.textContent = document.getElementById('about-' + title.parentNode.id)?.textContent ?? '';

if (cards.length > 0)
  reveal(shapesOf(cards[0]));
)";

} // namespace ferry
