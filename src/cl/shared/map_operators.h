/* What the map engine computes, as macros so that kernels can test them with #if. */
#ifndef SHARED_MAP_OPERATORS_H
#define SHARED_MAP_OPERATORS_H

#define MAP_FILL 0 /* alpha */

#define MAP_COPY 1  /* a */
#define MAP_SCALE 2 /* alpha a */
#define MAP_ABS 3
#define MAP_SQRT 4
#define MAP_EXP 5
#define MAP_LOG 6

#define MAP_ADD 7
#define MAP_SUBTRACT 8
#define MAP_MULTIPLY 9
#define MAP_DIVIDE 10
#define MAP_COMBINE 11 /* alpha a + beta b */

#define MAP_INPUTS(code) (((code) >= MAP_COPY) + ((code) >= MAP_ADD))

#endif
