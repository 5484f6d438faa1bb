/* The limits that Linux's control groups put on this process: a container's, a service's, a job's.
 */
#ifndef BASIS_BASE_CGROUP_H
#define BASIS_BASE_CGROUP_H

/* `root` is the folder that holds proc/ and sys/, which is "" outside tests. Each result is
 * infinite where there is no limit. */
double cgroup_cores(const char *root);
double cgroup_bytes(const char *root);

#endif
