/* EACH(STEP) is the options STEP(0) to STEP(N - 1). SPIN explores these faster than a `select`. */
#if N < 2 || N > 9
#error "N must be from 2 to 9"
#endif

#define EACH2(STEP) :: STEP(0) :: STEP(1)
#define EACH3(STEP) EACH2(STEP) :: STEP(2)
#define EACH4(STEP) EACH3(STEP) :: STEP(3)
#define EACH5(STEP) EACH4(STEP) :: STEP(4)
#define EACH6(STEP) EACH5(STEP) :: STEP(5)
#define EACH7(STEP) EACH6(STEP) :: STEP(6)
#define EACH8(STEP) EACH7(STEP) :: STEP(7)
#define EACH9(STEP) EACH8(STEP) :: STEP(8)
#define JOIN(a, b) a##b
#define EACH_OF(n) JOIN(EACH, n)
#define EACH(STEP) EACH_OF(N)(STEP)
