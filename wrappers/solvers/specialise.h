/* With these the compiler turns each table of coefficients into straight code, without its zeros.
 */
#ifndef OM2RT_SPECIALISE_H
#define OM2RT_SPECIALISE_H

#ifdef __GNUC__
#define SPECIALISED inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 8")
#else
#define SPECIALISED inline
#define UNROLLED
#endif

#endif
