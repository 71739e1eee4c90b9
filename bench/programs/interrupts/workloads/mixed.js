// Calls, objects, strings, regular expressions, sorting, JSON and garbage.
function check(condition) { if (!condition) throw new Error("wrong result"); }

function fibonacci(n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

function tree(depth) { return depth ? { left: tree(depth - 1), right: tree(depth - 1) } : {}; }
function nodes(t) { return t.left ? 1 + nodes(t.left) + nodes(t.right) : 1; }

function primesTo(limit) {
  var composite = new Uint8Array(limit + 1), primes = 0;
  for (var n = 2; n <= limit; n++) {
    if (composite[n]) continue;
    primes++;
    for (var multiple = n * n; multiple <= limit; multiple += n) composite[multiple] = 1;
  }
  return primes;
}

function records(count) {
  var all = [];
  for (var i = 1, seed = 1; i <= count; i++) {
    seed = seed * 16807 % 2147483647;
    all.push({ id: i, name: seed.toString(36), score: seed % 1000 });
  }
  return all;
}

check(fibonacci(27) === 196418);
for (var round = 0; round < 14; round++) check(nodes(tree(12)) === 8191);
check(primesTo(200000) === 17984);
var text = JSON.stringify(records(14000).sort(function (a, b) { return a.score - b.score || a.id - b.id; }));
check(JSON.stringify(JSON.parse(text)) === text);
print(text.replace(/"(\w+)":/g, function (all, key) { return key.toUpperCase() + "="; }));
