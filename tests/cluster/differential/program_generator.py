"""Writes a file of random I/O functions, which is valid as C and as C++."""

import random

FUNCTION = """
static unsigned long f{number}(struct world *world) {{
#ifdef __cplusplus
    Guard guard;
#endif
    const int out = world->out, in = world->in;
    FILE *const stream = world->stream;
    char *const heap = world->heap, *const unreadable = world->unreadable;
    char *const kernel_address = world->kernel_address;
    const size_t huge = world->huge;
    struct record *record = world->records;
    unsigned long hash = 0;
    long result = 0, sent = 0, offset = {offset}, i = 0;
    size_t size = 0;
    int length = 1;
    char head[64] = "head", other[64] = "other", block[4096] = "block";
    {body}
done:
    MIX(errno), MIX(i), MIX(offset), MIX(counter), MIX(length);
    world->sent = sent;
    hash = digest(digest(hash, head, sizeof head), other, sizeof other);
    return digest(digest(hash, block, sizeof block), global, sizeof global);
}}
"""

HEADERS = [
    "head[i & 31] = (char)i;",
    "head[3] += (char)result;",
    "memcpy(head + 4, &sent, 8);",
    "memcpy(head, record->data, 12);",
    "memcpy(other, head + 2, 20);",
    "memmove(head + 1, head, 30);",
    "memset(head, (int)i, i & 15);",
    'length = snprintf(head, sizeof head, "%ld:%zu;", i, record->size);',
    'length = snprintf(other, sizeof other, "%.5s %ld", heap + i, result);',
]
CONSUMERS = [
    "MIX(head[1]);",
    "MIX(other[i & 15]);",
    "MIX(heap[i * 8]);",
    "MIX(global[2]);",
    "length = 1 + (head[0] & 15);",
    "length = 1 + (heap[3] & 15);",
    "memcpy(other, head, 8);",
    "head[2] = 0;",
    "if (head[0] == 7) goto done;",
]
ANYWHERE = [
    "counter += result;",
    "global[i & 63] ^= 1;",
    "heap[i] = (char)result;",
    "record->tag++;",
    "errno = 0;",
    "MIX(errno);",
    "if (errno == EINTR) length = 2;",
    "MIX(record->tag);",
    "length = 1 + (counter & 7);",
    "length = 1 + (result & 31);",
    "if (record->tag == 77) goto done;",
    "escape(other);",
]
BUFFERS = [
    ("head", "16"),
    ("head", "length"),
    ("head + 8", "24"),
    ("other", "length"),
    ("(i & 1 ? head : other)", "9"),
    ("block", "700"),
    ("block", "sizeof block"),
    ("global + (i & 7)", "33"),
    ("heap", "100"),
    ("heap + i * 300", "300"),
    ("heap + i * 8", "20"),
    ("heap + 5", "i % 3"),
    ("record->data", "record->size"),
    ("record->data", "record->size"),
]
SOURCES = [('(char *)"trailer\\n"', "8"), ("(char *)&record->tag", "4")]
TEXTS = [("record->data", "strlen(record->data)")]
ODD_BUFFERS = [("heap", "0"), ("heap", "(i == 2 ? 70000 : 5)")]
BAD_BUFFERS = [
    ("(i == 5 ? unreadable : heap)", "40"),
    ("(i % 7 == 1 ? (char *)0 : heap)", "i & 2"),
    ("(i == 3 ? kernel_address : heap)", "(i == 3 ? 0 : 6)"),
]
HUGE_BUFFER = ("heap", "(i == 4 ? huge : 10)")
CALLS = {
    "write": "SEND(write(out, {}, size));",
    "write_all": "SEND(write_all(out, {}, size));",
    "write_again": "SEND(write_again(out, {}, size));",
    "send": "SEND(send(out, {}, size, 0));",
    "send_quietly": "SEND(send(out, {}, size, MSG_NOSIGNAL));",
    "pwrite": "SEND(pwrite(out, {}, size, offset)); offset += result > 0 ? result : 0;",
    "fwrite": "SEE((long)fwrite({}, 1, size, stream));",
    "fwrite_item": "SEE((long)(fwrite({}, size, 1, stream) * size));",
    "read": "SEE(read(in, {}, size));",
    "read_again": "SEE(read_again(in, {}, size));",
    "pread": "SEE(pread(in, {}, size, offset)); offset += size & 0xfff;",
}
FAMILIES = [
    ["write"],
    ["write", "write_all", "write_again"],
    ["write_all"],
    ["send"] * 5 + ["send_quietly"],
    ["pwrite"],
    ["fwrite", "fwrite_item"],
    ["read", "read_again"],
    ["pread"],
    list(CALLS),
]
SURE_CALLS = ["write", "pwrite", "fwrite", "read", "pread"]
STOP = "if (result != (long)size) goto done;"


class Function:
    def __init__(self, chance):
        self.chance = chance
        self.stops = chance.random() < 0.4
        self.copies = False

    def check(self):
        lax = ["", "", "if (result < 0) goto done;", "if (result <= 0) MIX(i);"]
        return STOP if self.stops else self.chance.choice([STOP, *lax])

    def call(self, family):
        name = self.chance.choice(family)
        buffers = BUFFERS if "read" in name else BUFFERS + SOURCES + TEXTS
        if self.chance.random() < 0.15:
            # Only the kernel may be given a bad pointer.
            buffers = ODD_BUFFERS if "fwrite" in name else ODD_BUFFERS + BAD_BUFFERS
            # A send would take the length, and send all that lies behind the buffer.
            if "fwrite" not in name and "send" not in name:
                buffers = [*buffers, HUGE_BUFFER]
        buffer, size = self.chance.choice(buffers)
        return f"size = {size}; {CALLS[name].format(buffer)} {self.check()}"

    def step(self, family):
        text = self.call(family)
        while self.chance.random() < 0.35:
            usual = CONSUMERS if "read" in family[0] else HEADERS
            text += " " + self.chance.choice(self.chance.choice([usual, usual, ANYWHERE]))
        if self.chance.random() < 0.15:
            condition = self.chance.choice(["i % 3", "record->tag & 1", "heap[i] & 4", "sent & 8"])
            text = f"if ({condition}) {{ {text} }} else {{ {self.call(family)} }}"
        return text

    def loop(self, body):
        rounds = self.chance.choice([2, 9, 40, 200])
        head = self.chance.choice(
            [
                f"for (i = 0; i < {rounds}; i++)",
                f"for (i = 0; i < {rounds}; i++, record = world->records + i)",
                "for (i = 0, record = world->records; record->next; record = record->next, i++)",
            ]
        )
        return f"{head} {{\n        {body}\n    }}"

    def run_of_calls(self, family):
        steps = [self.step(family) for _ in range(self.chance.randint(1, 4))]
        return self.loop("\n        ".join(steps))

    def copy_loop(self):
        self.copies = True
        buffer, size = self.chance.choice([("block", 4096), ("global", 512), ("heap", 1000)])
        read = CALLS[self.chance.choice(["read", "read_again"])].format(buffer)
        write = CALLS[self.chance.choice(FAMILIES[1])].format(buffer)
        extra = self.chance.choice(["", "", "", "counter += result;", f"MIX({buffer}[9]);"])
        # The bound ends a copy to the end of its own source.
        return (
            f"for (i = 0; i < {self.chance.choice([30, 150])}; i++) {{ size = {size}; {read}"
            f" if (result <= 0) break; size = result; {write} {self.check()} {extra} }}"
        )

    def seek_loop(self):
        fd, family = self.chance.choice([("in", ["read"]), ("out", ["write"])])
        target = self.chance.choice(["i * 7919 % 50000", "(i * 131 + head[0]) % 90000 - 300"])
        steps = [f"SEE(lseek({fd}, {target}, SEEK_SET));", self.step(family)]
        later = [
            f"SEE(lseek({fd}, -20, SEEK_CUR));",
            f"if (i % 16 == 15) SEE(lseek({fd}, -5, SEEK_END));",
            "if (i % 16 == 14) SEE(lseek(in, 0, SEEK_CUR) + lseek(out, 0, SEEK_CUR));",
            self.step(family),
        ]
        return self.loop("\n        ".join(steps + self.chance.sample(later, 2)))

    def simplest(self, name):
        """A loop that is sure to take its fast path."""
        self.stops = True
        call = CALLS[name].format("heap + i * 300")
        return f"for (i = 0; i < 200; i++) {{ size = 300; {call} {STOP} }}"

    def body(self, number):
        """Each shape leads in turn, so that every file has them all."""
        if number < len(SURE_CALLS):
            return self.simplest(SURE_CALLS[number])
        shapes = [lambda family=family: self.run_of_calls(family) for family in FAMILIES]
        shapes += [self.copy_loop, self.seek_loop]
        more = self.chance.sample(shapes, self.chance.choice([0, 0, 1, 2]))
        return "\n    ".join(shape() for shape in [shapes[number % len(shapes)], *more])


def generate(seed, functions=60):
    chance = random.Random(seed)
    text = '#include "prelude.h"\n'
    table = ""
    for number in range(functions):
        function = Function(chance)
        body = function.body(number)
        text += FUNCTION.format(number=number, offset=chance.choice([0, 3, 4090]), body=body)
        traits = ", ".join(str(each).lower() for each in (function.stops, function.copies))
        table += f"    {{f{number}, {traits}}},\n"
    return f"{text}\nconst struct function TABLE[] = {{\n{table}    {{0}},\n}};\n"
