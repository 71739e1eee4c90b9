-- Runs the sysbench test that SYSBENCH_TEST names, in slices, on connections that stay open.
-- Each thread reads a deadline from standard input, runs the test's events until then, and writes
-- how many they were and how long they took. All three are doubles; times are in seconds.
require(os.getenv("SYSBENCH_TEST"))

local ffi = require("ffi")
ffi.cdef([[
long read(int, void *, size_t);
long write(int, const void *, size_t);
int clock_gettime(int, long *);
void _exit(int);
]])

local CLOCK_MONOTONIC = 1
local REPORTS = tonumber(os.getenv("SYSBENCH_REPORTS"))
local time = ffi.new("long[2]")
local deadline = ffi.new("double[1]")
local report = ffi.new("double[2]")
local test_event = event
local began -- outlives an event that sysbench restarts after a deadlock

local function now()
    ffi.C.clock_gettime(CLOCK_MONOTONIC, time)
    return tonumber(time[0]) + tonumber(time[1]) / 1e9
end

local function transfer(call, descriptor, doubles)
    if call(descriptor, doubles, ffi.sizeof(doubles)) ~= ffi.sizeof(doubles) then
        ffi.C._exit(1)
    end
end

function event()
    if not began then
        transfer(ffi.C.read, 0, deadline)
        began = now()
    end
    test_event()
    local ended = now()
    report[0], report[1] = report[0] + 1, report[1] + ended - began
    began = ended
    if ended >= deadline[0] then
        transfer(ffi.C.write, REPORTS, report)
        report[0], report[1], began = 0, 0, nil
    end
end
