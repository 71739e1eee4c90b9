"""Random loops in C, free of undefined behaviour, whose results are printed."""

import random

SIZE = 4096
START = f"""
#include <stdint.h>
#include <stdio.h>
#define APART __attribute__((noinline))
static uint32_t a[{SIZE}], b[{SIZE}];
APART static uint32_t mix(uint32_t x) {{ return x * 2654435761u >> 7; }}
"""

# Each gives the body an index `k` below `n`, or wraps it into the arrays.
HEADS = [
    "for ({signed} k = 0; k < ({signed})n; k += {step}) {{",
    "for ({signed} k = ({signed})n - 1; k >= 0; k -= {step}) {{",
    "for ({unsigned} k = n; k-- > 0;) {{",
    "for (uint32_t *p = a; p != a + n; p++) {{ long k = p - a;",
    "for (uint32_t *p = a + n; p > a;) {{ long k = --p - a;",
    "for ({unsigned} i = -n / 2, e = i + n * {step}; i != e; i += {step}) {{ int k = i % 4096;",
    "for ({unsigned} i = n / 2, e = i - n; i != e; i--) {{ int k = i % 4096;",
    "for (uint16_t i = 65000, e = i + n; i != e; i++) {{ int k = i % 4096;",
    "for (unsigned j = 0; j < 3; j++) for ({unsigned} k = j; k < n; k += {step}) {{",
    "for (unsigned j = 0; j < n; j += 64) for ({unsigned} k = j; k < n && k < j + 70; k++) {{",
]
BODIES = [
    "s += a[k];",
    "s = s * 31 + a[k];",
    "b[k] += a[k] ^ (uint32_t)k;",
    "if (a[k] & 4) b[k] = a[k] + 1;",
    "t = s; s = u; u = t + a[k];",
    "s += mix(a[k]);",
    "if (a[k] % 97 == 0) s += outside(s);",
    "if (a[k] % 3001 == 0) break; s ^= a[k];",
    "d = d / 2 + a[k];",
    "b[k] = (uint32_t)((float)(a[k] & 255) * 3);",
    "x = x / 2 + a[k];",
    "for (int m = 0; m < 3; m++) s += s >> (a[k] & 7);",
]


def function(chance, number):
    width = chance.choice([32, 64])
    kinds = {"signed": f"int{width}_t", "unsigned": f"uint{width}_t"}
    head = HEADS[number % len(HEADS)].format(step=chance.choice([1, 1, 2, 3, 7]), **kinds)
    body = " ".join([BODIES[number % len(BODIES)], *chance.sample(BODIES, chance.randrange(2))])
    # Only the types that a function uses decide which registers its probes keep.
    numbers = "".join(f" + (uint64_t){name}" for name in "dx" if f"{name} = {name} /" in body)
    pragma = chance.choice(["", '_Pragma("clang loop unroll(disable)")'])
    return f"""APART uint64_t loop{number}(uint64_t n) {{
    uint64_t s = n, t = 0, u = 1; double d = 1; long double x = 1;
    {pragma} {head} {body} }}
    return s + t + u{numbers};
}}"""


def program(seed, count):
    chance = random.Random(seed)
    functions = "\n".join(function(chance, number) for number in range(count))
    names = ", ".join(f"loop{number}" for number in range(count))
    return f"""{START}
APART uint64_t outside(uint64_t x) {{ return x >> 3; }}
{functions}
uint64_t (*loops[])(uint64_t) = {{{names}}};
void run_loops(void) {{
    for (uint32_t i = 0; i < {SIZE}; i++) a[i] = mix(mix(i + {seed}));
    for (int i = 0; i < {count}; i++) {{
        uint64_t sum = 0;
        for (uint64_t n = 0; n <= {SIZE}; n += 1 + n / 8) sum = sum * 33 + loops[i](n);
        for (int k = 0; k < {SIZE}; k++) sum = sum * 33 + b[k];
        printf("loop%d %lx\\n", i, sum);
    }}
}}
"""
