-- Calls, tables, strings, sorting, floats and garbage.
local function fibonacci(n) return n < 2 and n or fibonacci(n - 1) + fibonacci(n - 2) end
assert(fibonacci(29) == 514229)

local function tree(depth) return depth == 0 and {} or { tree(depth - 1), tree(depth - 1) } end
local function nodes(t) return t[1] and 1 + nodes(t[1]) + nodes(t[2]) or 1 end
for _ = 1, 30 do assert(nodes(tree(12)) == 8191) end

local counts, words = {}, {}
for word in io.open(arg[1]):read(1500000):gmatch("%a+") do
  word = word:upper()
  if not counts[word] then words[#words + 1] = word end
  counts[word] = (counts[word] or 0) + 1
end
table.sort(words, function(a, b) return counts[a] > counts[b] or counts[a] == counts[b] and a < b end)
for i, word in ipairs(words) do words[i] = ("%s %d"):format(word, counts[word]) end
print(table.concat(words, "\n"))

local composite, primes = {}, 0
for n = 2, 1000000 do
  if not composite[n] then
    primes = primes + 1
    for multiple = n * n, 1000000, n do composite[multiple] = true end
  end
end
assert(primes == 78498)

local squares = coroutine.wrap(function() for n = 1, math.huge do coroutine.yield(n * n) end end)
local sum = 0
for _ = 1, 200000 do sum = sum + 1 / squares() end
assert(math.abs(math.sqrt(6 * sum) - math.pi) < 1e-4)
assert(not pcall(error, "thrown"))
