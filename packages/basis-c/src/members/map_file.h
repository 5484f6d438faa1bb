/* The sections of the members that have a map. */
#ifndef BASIS_MEMBERS_MAP_FILE_H
#define BASIS_MEMBERS_MAP_FILE_H

#include "members/map_member.h"

void kernel_write(writer *out, const member *part);
void kernel_read(reader *in, const member_context *context, member *part);
void patch_write(writer *out, const member *part);
void patch_read(reader *in, const member_context *context, member *part);
void tanh_write(writer *out, const member *part);
void tanh_read(reader *in, const member_context *context, member *part);

#endif
