/* What gcc and clang have beyond C99, and how another compiler does without it. */
#ifndef OM2RT_SUPPORT_COMPILER_H
#define OM2RT_SUPPORT_COMPILER_H

#ifndef __GNUC__
#undef __attribute__
#define __attribute__(hints)
#define __builtin_expect(value, likely) (value)
#define __builtin_unreachable() ((void)0)
#define __builtin_frame_address(level) (&(char){0})
#endif

#if defined __GNUC__ && (defined __unix__ || defined __APPLE__ || defined _WIN32)
#define OM2RT_PER_THREAD __thread
#elif defined _MSC_VER
#define OM2RT_PER_THREAD __declspec(thread)
#else /* no operating system */
#define OM2RT_PER_THREAD
#endif

#endif
