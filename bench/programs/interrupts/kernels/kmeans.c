/* Lloyd's k-means on points with integer coordinates. */
#include "team.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

enum { POINTS = 100000, DIMENSIONS = 3, MEANS = 100, STEPS = 24, GRID = 1000 };

struct cluster {
    long sum[DIMENSIONS];
    long count;
};

static int points[POINTS][DIMENSIONS], means[MEANS][DIMENSIONS];
static struct cluster clusters[MOST_THREADS][MEANS];
static long errors[STEPS][MOST_THREADS], members;

void kernel_prepare(void) {
    for (int i = 0; i < POINTS * DIMENSIONS; i++)
        points[i / DIMENSIONS][i % DIMENSIONS] = (int)(random_at(i) % GRID);
    memcpy(means, points, sizeof means);
}

static int assign(const int *point, struct cluster *own) {
    int nearest = 0, least = INT_MAX;
    for (int mean = 0; mean < MEANS; mean++) {
        int square = 0;
        for (int axis = 0; axis < DIMENSIONS; axis++)
            square += (point[axis] - means[mean][axis]) * (point[axis] - means[mean][axis]);
        if (square < least) {
            least = square;
            nearest = mean;
        }
    }
    for (int axis = 0; axis < DIMENSIONS; axis++)
        own[nearest].sum[axis] += point[axis];
    own[nearest].count++;
    return least;
}

static void move_means(void) {
    for (int mean = 0; mean < MEANS; mean++) {
        struct cluster all = {0};
        for (int thread = 0; thread < team_size(); thread++) {
            for (int axis = 0; axis < DIMENSIONS; axis++)
                all.sum[axis] += clusters[thread][mean].sum[axis];
            all.count += clusters[thread][mean].count;
        }
        for (int axis = 0; all.count && axis < DIMENSIONS; axis++)
            means[mean][axis] = (int)((all.sum[axis] + all.count / 2) / all.count);
        members += all.count;
    }
}

void kernel_work(int thread) {
    struct range own = team_share(thread, POINTS);
    for (int step = 0; step < STEPS; step++) {
        memset(clusters[thread], 0, sizeof clusters[thread]);
        long error = 0;
        for (size_t i = own.begin; i < own.end; i++)
            error += assign(points[i], clusters[thread]);
        errors[step][thread] = error;
        if (team_wait())
            move_means();
        team_wait();
    }
}

/* No step may add to the error. */
bool kernel_verify(void) {
    long last = LONG_MAX;
    for (int step = 0; step < STEPS; step++) {
        long error = 0;
        for (int thread = 0; thread < MOST_THREADS; thread++)
            error += errors[step][thread];
        if (error > last)
            return false;
        last = error;
    }
    printf("error %ld\n", last);
    return members == (long)POINTS * STEPS;
}
