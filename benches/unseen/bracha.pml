/* bracha.rm for SPIN: -DN= -DBUG=0|1. 0 is Nothing. `agreed` is the monitor. */
#define F ((N - 1) / 2)

byte echoes[2] = F + BUG, readies[2] = F + BUG, agreed;

#define HEAR(v) d_step { !echo -> echo = v; echoes[v - 1]++ }
#define READY(v) d_step { \
    !ready && (2 * echoes[v - 1] > N + 2 * F || readies[v - 1] >= F + 1) -> ready = v; readies[v - 1]++ }
#define ACCEPT(v) d_step { \
    !delivered && readies[v - 1] >= 2 * F + 1 -> assert(!agreed || agreed == v); agreed = v; delivered = 1 }

active [N] proctype Node() {
  unsigned echo : 2, ready : 2;
  bit delivered;
  do
  :: HEAR(1) :: READY(1) :: ACCEPT(1)
  :: HEAR(2) :: READY(2) :: ACCEPT(2)
  od
}
