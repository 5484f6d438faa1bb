#ifndef BASIS_API_VERSION_H
#define BASIS_API_VERSION_H

#define BASIS_VERSION "0.2.0"

#endif
