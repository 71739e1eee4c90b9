/* Gravity between all pairs of bodies of equal mass. */
#include "team.h"

#include <math.h>
#include <stdio.h>

enum { BODIES = 2048, STEPS = 16 };

#define STEP 1e-3
#define SOFTENING 1e-2

static double position[BODIES][3], velocity[BODIES][3], first_energy;

static double offset_between(size_t from, size_t to, double offset[3]) {
    double square = SOFTENING;
    for (int axis = 0; axis < 3; axis++) {
        offset[axis] = position[to][axis] - position[from][axis];
        square += offset[axis] * offset[axis];
    }
    return sqrt(square);
}

static double energy(void) {
    double sum = 0, offset[3];
    for (size_t i = 0; i < BODIES; i++) {
        for (int axis = 0; axis < 3; axis++)
            sum += velocity[i][axis] * velocity[i][axis] / 2;
        for (size_t j = 0; j < i; j++)
            sum -= 1 / (BODIES * offset_between(i, j, offset));
    }
    return sum;
}

void kernel_prepare(void) {
    for (int i = 0; i < 3 * BODIES; i++)
        position[i / 3][i % 3] = fraction_at(i);
    first_energy = energy();
}

static void accelerate(size_t body) {
    double pull[3] = {0}, offset[3];
    for (size_t other = 0; other < BODIES; other++) {
        double distance = offset_between(body, other, offset);
        double strength = 1 / (distance * distance * distance);
        for (int axis = 0; axis < 3; axis++)
            pull[axis] += strength * offset[axis];
    }
    for (int axis = 0; axis < 3; axis++)
        velocity[body][axis] += STEP * pull[axis] / BODIES;
}

static void drift(struct range bodies) {
    for (size_t i = bodies.begin; i < bodies.end; i++)
        for (int axis = 0; axis < 3; axis++)
            position[i][axis] += STEP / 2 * velocity[i][axis];
}

void kernel_work(int thread) {
    struct range own = team_share(thread, BODIES);
    for (int step = 0; step < STEPS; step++) {
        drift(own);
        team_wait();
        for (size_t i = own.begin; i < own.end; i++)
            accelerate(i);
        team_wait();
        drift(own);
    }
}

bool kernel_verify(void) {
    double last_energy = energy();
    printf("energy %a\n", last_energy);
    return velocity[0][0] != 0 && fabs(last_energy / first_energy - 1) < 1e-7;
}
