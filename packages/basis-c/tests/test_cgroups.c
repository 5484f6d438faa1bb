/* Limits of cores and memory, from copies of the files that each kind of host has. */
#define _XOPEN_SOURCE 700
#define _DARWIN_C_SOURCE
#include <ftw.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/cgroup.h"
#include "base/sizes.h"
#include "support.h"

typedef struct host {
    const char *name, *memberships;
    double cores, bytes;
    const char *files[8][2]; /* below sys/fs/cgroup */
} host;

/* clang-format off */
static const host HOSTS[] = {
    {"no groups", "", INFINITY, INFINITY, {{0}}},
    {"v2 without limits", "0::/\n", INFINITY, INFINITY,
     {{"cpu.max", "max 100000\n"}, {"memory.max", "max\n"}}},
    {"v2 container", "0::/\n", 1.5, 1024,
     {{"cpu.max", "150000 100000\n"}, {"memory.max", "1024\n"}}},
    {"v2 service, with a colon in its name", "0::/system.slice/a:b.service\n", 2, 4096,
     {{"system.slice/a:b.service/cpu.max", "200000 100000\n"},
      {"system.slice/a:b.service/memory.max", "4096\n"},
      {"system.slice/other.service/memory.max", "1\n"}}},
    {"v2 task within a job", "0::/job/step/task\n", 3, 2048,
     {{"job/cpu.max", "800000 100000\n"}, {"job/step/task/cpu.max", "30000 10000\n"},
      {"job/memory.max", "2048\n"}, {"job/step/memory.max", "8192\n"},
      {"job/step/task/memory.max", "max\n"}}},
    {"v1 without limits", "4:memory:/\n3:cpu,cpuacct:/\n", INFINITY, 9223372036854771712.0,
     {{"cpu/cpu.cfs_quota_us", "-1\n"}, {"cpu/cpu.cfs_period_us", "100000\n"},
      {"memory/memory.limit_in_bytes", "9223372036854771712\n"}}},
    {"v1 container", "4:memory:/docker/abc\n3:cpuacct,cpu:/docker/abc\n", 0.5, 512,
     {{"cpu/cpu.cfs_quota_us", "50000\n"}, {"cpu/cpu.cfs_period_us", "100000\n"},
      {"memory/memory.limit_in_bytes", "512\n"}}},
    {"v1 job, beside v2", "5:cpuset:/other\n4:memory:/slurm/job/step\n3:cpu:/job\n0::/other\n", 4, 256,
     {{"cpu/job/cpu.cfs_quota_us", "200000\n"}, {"cpu/job/cpu.cfs_period_us", "50000\n"},
      {"cpu/other/cpu.cfs_quota_us", "1000\n"}, {"cpu/other/cpu.cfs_period_us", "100000\n"},
      {"memory/slurm/job/memory.limit_in_bytes", "256\n"}}},
    {"damaged files", "nonsense\n1:\n0::/a", INFINITY, 64,
     {{"a/cpu.max", ""}, {"a/memory.max", "64"}}},
};
/* clang-format on */

static void write_file(const char *root, const char *folder, const char *name, const char *text) {
    char path[256];
    snprintf(path, sizeof path, "%s/%s/%s", root, folder, name);
    for (char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    FILE *file = fopen(path, "w");
    CHECK(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static void test_limits(const host *each) {
    char root[] = "host-XXXXXX";
    CHECK(mkdtemp(root) != NULL);
    if (*each->memberships)
        write_file(root, "proc/self", "cgroup", each->memberships);
    for (size_t i = 0; each->files[i][0]; i++)
        write_file(root, "sys/fs/cgroup", each->files[i][0], each->files[i][1]);
    double cores = cgroup_cores(root), bytes = cgroup_bytes(root);
    record_check(cores == each->cores, __FILE__, __LINE__, each->name, cores);
    record_check(bytes == each->bytes, __FILE__, __LINE__, each->name, bytes);
    CHECK(nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS) == 0);
}

void run_tests(void) {
    for (size_t i = 0; i < COUNT_OF(HOSTS); i++)
        test_limits(&HOSTS[i]);
}
