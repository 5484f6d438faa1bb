/* basis_verify.h */
#include "basis_verify.h"
#include "symbolic/verify/request.h"

basis_status basis_verify(const basis_document *formula, const basis_document *options,
                          int for_solver, const basis_run *run, char **json) {
    job work;
    job_begin(&work, run);
    writer out = {.work = &work};
    verify_request(&out, formula, options, for_solver != 0);
    *json = writer_finish(&out);
    return job_end(&work);
}
