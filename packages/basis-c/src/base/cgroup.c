#include "base/cgroup.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum { PATH_SIZE = 4096 };

/* One group's folder, in three parts. Version 2 has one tree, so its controller is "". */
typedef struct group {
    const char *root, *controller, *path;
} group;

/* A file's one number, or its quota over its period. NAN for "max", -1, or a missing file. */
static double read_limit(group at, const char *name) {
    char path[PATH_SIZE];
    int length = snprintf(path, sizeof path, "%s/sys/fs/cgroup/%s%s/%s", at.root, at.controller,
                          at.path, name);
    FILE *file = length < PATH_SIZE ? fopen(path, "r") : NULL;
    if (!file)
        return NAN;
    double quota, period = 1;
    bool limited = fscanf(file, "%lf %lf", &quota, &period) >= 1 && quota > 0;
    fclose(file);
    return limited ? quota / period : NAN;
}

static double cores_of(group at) {
    return *at.controller ? read_limit(at, "cpu.cfs_quota_us") / read_limit(at, "cpu.cfs_period_us")
                          : read_limit(at, "cpu.max");
}

static double bytes_of(group at) {
    return read_limit(at, *at.controller ? "memory.limit_in_bytes" : "memory.max");
}

static bool lists(const char *names, const char *wanted) {
    for (;; names++) {
        size_t length = strcspn(names, ",");
        if (length == strlen(wanted) && strncmp(names, wanted, length) == 0)
            return true;
        names += length;
        if (!*names)
            return false;
    }
}

/* A group is bound by the limits of all its ancestors too. That also serves a container which is
 * told the host's path to its group, but finds that group's files at the top of the tree. */
static double least_limit(const char *root, const char *controller, double (*limit_of)(group)) {
    char line[PATH_SIZE];
    snprintf(line, sizeof line, "%s/proc/self/cgroup", root);
    FILE *memberships = fopen(line, "r");
    double least = INFINITY;
    if (!memberships)
        return least;
    /* A line is "id:controllers:path", and version 2 lists no controllers. */
    while (fgets(line, sizeof line, memberships)) {
        line[strcspn(line, "\n")] = '\0';
        char *names = strchr(line, ':'), *path = names ? strchr(++names, ':') : NULL;
        if (!path)
            continue;
        *path++ = '\0';
        if (*names && !lists(names, controller))
            continue;
        for (char *end = path + strlen(path); end; end = strrchr(path, '/')) {
            *end = '\0';
            least = fmin(least, limit_of((group){root, *names ? controller : "", path}));
        }
    }
    fclose(memberships);
    return least;
}

double cgroup_cores(const char *root) {
    return least_limit(root, "cpu", cores_of);
}

double cgroup_bytes(const char *root) {
    return least_limit(root, "memory", bytes_of);
}
