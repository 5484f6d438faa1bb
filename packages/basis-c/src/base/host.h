/* What the operating system says about this process. */
#ifndef BASIS_BASE_HOST_H
#define BASIS_BASE_HOST_H

/* The cores that the process may use. */
int host_cores(void);
/* The most memory that it could hold, in bytes. */
double host_memory(void);
/* A clock, for intervals only. */
double host_seconds(void);

#endif
