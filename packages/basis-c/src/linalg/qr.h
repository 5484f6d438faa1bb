/* QR factors that grow by rows. */
#ifndef BASIS_LINALG_QR_H
#define BASIS_LINALG_QR_H

#include "linalg/panels.h"

/* Replaces the q × (q + k) upper triangle R by the top q rows of the QR factor of R stacked on
 * the block, which is destroyed. The last k columns are right-hand sides. */
void qr_absorb_panels(job *work, dense triangle, panels block);
/* The same for rows in ordinary layout. `upper` says that they are zero below the diagonal. */
void qr_absorb_rows(job *work, dense triangle, dense rows, bool upper);

/* The rows per block at which absorbing is efficient. */
enum { QR_BLOCK_ROWS = 256 };

#endif
