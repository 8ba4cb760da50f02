/* The instruction sets that a compiler may use beyond those that every processor of a kind has. */
#ifndef OM2RT_SUPPORT_INSTRUCTIONS_H
#define OM2RT_SUPPORT_INSTRUCTIONS_H

/* clang-format off */
#if defined __x86_64__
/* The name, the compiler's macro, cpuid's leaf, subleaf, register and bit, and the registers that
 * the system must save. */
#define OM2RT_INSTRUCTION_SETS(X) \
  X("sse3", __SSE3__, 0x1, 0, C, 0, 0) \
  X("ssse3", __SSSE3__, 0x1, 0, C, 9, 0) \
  X("sse4.1", __SSE4_1__, 0x1, 0, C, 19, 0) \
  X("sse4.2", __SSE4_2__, 0x1, 0, C, 20, 0) \
  X("movbe", __MOVBE__, 0x1, 0, C, 22, 0) \
  X("popcnt", __POPCNT__, 0x1, 0, C, 23, 0) \
  X("avx", __AVX__, 0x1, 0, C, 28, WIDE) \
  X("fma", __FMA__, 0x1, 0, C, 12, WIDE) \
  X("f16c", __F16C__, 0x1, 0, C, 29, WIDE) \
  X("bmi", __BMI__, 0x7, 0, B, 3, 0) \
  X("avx2", __AVX2__, 0x7, 0, B, 5, WIDE) \
  X("bmi2", __BMI2__, 0x7, 0, B, 8, 0) \
  X("avx512f", __AVX512F__, 0x7, 0, B, 16, WIDEST) \
  X("avx512dq", __AVX512DQ__, 0x7, 0, B, 17, WIDEST) \
  X("avx512ifma", __AVX512IFMA__, 0x7, 0, B, 21, WIDEST) \
  X("avx512cd", __AVX512CD__, 0x7, 0, B, 28, WIDEST) \
  X("avx512bw", __AVX512BW__, 0x7, 0, B, 30, WIDEST) \
  X("avx512vl", __AVX512VL__, 0x7, 0, B, 31, WIDEST) \
  X("avx512vbmi", __AVX512VBMI__, 0x7, 0, C, 1, WIDEST) \
  X("avx512vbmi2", __AVX512VBMI2__, 0x7, 0, C, 6, WIDEST) \
  X("avx512vnni", __AVX512VNNI__, 0x7, 0, C, 11, WIDEST) \
  X("avx512bitalg", __AVX512BITALG__, 0x7, 0, C, 12, WIDEST) \
  X("avx512vpopcntdq", __AVX512VPOPCNTDQ__, 0x7, 0, C, 14, WIDEST) \
  X("avx512fp16", __AVX512FP16__, 0x7, 0, D, 23, WIDEST) \
  X("apxf", __APX_F__, 0x7, 1, D, 21, 0) \
  X("lzcnt", __LZCNT__, 0x80000001, 0, C, 5, 0) \
  X("sse4a", __SSE4A__, 0x80000001, 0, C, 6, 0) \
  X("xop", __XOP__, 0x80000001, 0, C, 11, WIDE) \
  X("fma4", __FMA4__, 0x80000001, 0, C, 16, WIDE) \
  X("tbm", __TBM__, 0x80000001, 0, C, 21, 0)
#elif defined __aarch64__
/* The name, the compiler's macro, and the word and the bit of the kernel's capabilities. */
#define OM2RT_INSTRUCTION_SETS(X) \
  X("asimdrdm", __ARM_FEATURE_QRDMX, AT_HWCAP, 12) \
  X("jscvt", __ARM_FEATURE_JCVT, AT_HWCAP, 13) \
  X("fcma", __ARM_FEATURE_COMPLEX, AT_HWCAP, 14) \
  X("sha3", __ARM_FEATURE_SHA3, AT_HWCAP, 17) \
  X("asimddp", __ARM_FEATURE_DOTPROD, AT_HWCAP, 20) \
  X("sve", __ARM_FEATURE_SVE, AT_HWCAP, 22) \
  X("sve2", __ARM_FEATURE_SVE2, AT_HWCAP2, 1) \
  X("frint", __ARM_FEATURE_FRINT, AT_HWCAP2, 8)
#else
#define OM2RT_INSTRUCTION_SETS(X)
#endif
/* clang-format on */

/* A string with " name=1 " for each set that the compiler may use in the file that expands it. */
#define OM2RT_SPELT(value) #value
#define OM2RT_SPELL_SET(name, macro, ...) name "=" OM2RT_SPELT(macro) " "
#define OM2RT_INSTRUCTIONS " " OM2RT_INSTRUCTION_SETS(OM2RT_SPELL_SET)

#endif
