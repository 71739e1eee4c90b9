-- Makes wrk end with a line of JSON. With an argument, its one connection makes that many requests
-- a second, at random moments.
local ffi = require("ffi")
ffi.cdef([[
  struct timespec { long seconds, nanoseconds; };
  int clock_gettime(int clock, struct timespec *now);
  int clock_nanosleep(int clock, int flags, const struct timespec *end, struct timespec *left);
]])
local CLOCK_MONOTONIC, TIMER_ABSTIME = 1, 1

-- It sleeps by itself, since wrk's own delays are whole milliseconds.
local function pacer(rate)
  local time = ffi.new("struct timespec")
  ffi.C.clock_gettime(CLOCK_MONOTONIC, time)
  local due = tonumber(time.seconds) + tonumber(time.nanoseconds) / 1e9
  return function()
    due = due - math.log(1 - math.random()) / rate
    time.seconds, time.nanoseconds = math.floor(due), due % 1 * 1e9
    ffi.C.clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, time, nil)
    return 0
  end
end

function init(arguments)
  if arguments[1] then
    delay = pacer(tonumber(arguments[1]))
  end
end

function done(summary, latency)
  local errors = summary.errors
  print(string.format('{"per_second": %f, "p50_us": %d, "p99_us": %d, "errors": %d}',
    summary.requests / summary.duration * 1e6, latency:percentile(50), latency:percentile(99),
    errors.connect + errors.read + errors.write + errors.status + errors.timeout))
end
