// Serves a page, and meanwhile uses workers, children and traps. Prints "round" after each pass.
const assert = require("assert");
const { execFile } = require("child_process");
const { once } = require("events");
const { setTimeout } = require("timers/promises");
const { promisify } = require("util");
const { Worker, isMainThread, parentPort } = require("worker_threads");

// (module (memory 1) (func (export "f") (param i32) (result i32) (i32.load (local.get 0))))
const LOADER = "0061736d01000000 01060160017f017f 03020100 0503010001 07050101660000" +
    "0a0901070020002802000b";

// V8 does not test the address: it takes SIGSEGV.
function trap() {
    const code = new WebAssembly.Module(Buffer.from(LOADER.replaceAll(" ", ""), "hex"));
    const load = new WebAssembly.Instance(code).exports.f;
    assert.strictEqual(load(0), 0);
    assert.throws(() => load(1 << 20), WebAssembly.RuntimeError);
}

function descend() {
    return descend() + 1;
}

async function stayRestless() {
    for (; ; await setTimeout(50)) {
        trap();
        assert.throws(descend, RangeError);
        assert.deepStrictEqual(await once(new Worker(__filename), "message"), ["trapped"]);
        assert.strictEqual((await promisify(execFile)("echo", ["child"])).stdout, "child\n");
        console.log("round");
    }
}

if (isMainThread) {
    require("../../../bench/programs/node_server.js");
    stayRestless();
} else {
    trap();
    parentPort.postMessage("trapped");
}
