/* BAS3, which is only read. Like a published format, it leaves the rest to its manifest. */
#ifndef BASIS_FILES_BAS3_H
#define BASIS_FILES_BAS3_H

#include "base/bytes.h"
#include "model/model.h"

/* The reader stands after the magic. */
basis_model *bas3_read(reader *in);

#endif
