/* What the reduce engine computes, as macros so that kernels can test them with #if. */
#ifndef SHARED_REDUCE_OPERATORS_H
#define SHARED_REDUCE_OPERATORS_H

#define REDUCE_SUM 0
#define REDUCE_MEAN 1
#define REDUCE_PRODUCT 2
#define REDUCE_MIN 3
#define REDUCE_MAX 4
#define REDUCE_ASUM 5 /* BLAS's: the sum of |re| + |im| */

/* These give the first index at which the extreme is found, counting from 0. */
#define REDUCE_ARGMIN 6
#define REDUCE_ARGMAX 7
#define REDUCE_IAMAX 8 /* BLAS's: by |re| + |im| */

#define REDUCE_INNER 9 /* the sum of a b */

#define REDUCE_NORM_0 10
#define REDUCE_NORM_P 11
#define REDUCE_NORM_INF 12
#define REDUCE_NORM_MINUS_INF 13

#define REDUCE_GIVES_INDEX(code) ((code) >= REDUCE_ARGMIN && (code) <= REDUCE_IAMAX)

#endif
