/* Prices of European options. Much of the time is in libm, which has no probes. */
#include "team.h"

#include <math.h>
#include <stdio.h>

enum { OPTIONS = 65536, ROUNDS = 90 };

struct option {
    double spot, strike, rate, volatility, years;
    double call, put;
};

static struct option options[OPTIONS];

void kernel_prepare(void) {
    for (size_t i = 0; i < OPTIONS; i++)
        options[i] = (struct option){
            .spot = 50 + 100 * fraction_at(5 * i),
            .strike = 50 + 100 * fraction_at(5 * i + 1),
            .rate = 0.01 + 0.09 * fraction_at(5 * i + 2),
            .volatility = 0.05 + 0.6 * fraction_at(5 * i + 3),
            .years = 0.1 + 2 * fraction_at(5 * i + 4),
        };
}

/* The normal distribution, by a polynomial. */
static double normal(double x) {
    double k = 1 / (1 + 0.2316419 * fabs(x));
    double series =
        k * (0.319381530 +
             k * (-0.356563782 + k * (1.781477937 + k * (-1.821255978 + k * 1.330274429))));
    double tail = series * exp(-x * x / 2) / sqrt(2 * M_PI);
    return x < 0 ? tail : 1 - tail;
}

static double exact_normal(double x) {
    return erfc(-x / M_SQRT2) / 2;
}

static inline void price(struct option *option, double (*distribution)(double)) {
    double spread = option->volatility * sqrt(option->years);
    double growth = option->rate * option->years;
    double d = (log(option->spot / option->strike) + growth) / spread + spread / 2;
    double discounted = option->strike * exp(-growth);
    option->call = option->spot * distribution(d) - discounted * distribution(d - spread);
    option->put = option->call + discounted - option->spot;
}

void kernel_work(int thread) {
    struct range own = team_share(thread, OPTIONS);
    for (int round = 0; round < ROUNDS; round++)
        for (size_t i = own.begin; i < own.end; i++)
            price(&options[i], normal);
}

bool kernel_verify(void) {
    double sum = 0;
    for (size_t i = 0; i < OPTIONS; i++) {
        struct option exact = options[i];
        price(&exact, exact_normal);
        if (!(fabs(exact.call - options[i].call) + fabs(exact.put - options[i].put) < 1e-4))
            return false;
        sum += options[i].call;
    }
    printf("sum %a\n", sum);
    return true;
}
