/* YAJL does not check its allocations, so it is given ones that cannot fail. */
#pragma once

#include <yajl/yajl_common.h>

yajl_alloc_funcs json_allocator(void);
